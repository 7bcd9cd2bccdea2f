import type { Rule } from "../../protocol/content/event-parts.ts";
import type { Env } from "../../protocol/environment.ts";
import { type Effect, type Permission, type Subject, subjectOf } from "../../protocol/settings/permissions.ts";
import type { Action } from "../../tools/action.ts";
import { Folder, literalGlob, type Place } from "../../tools/folder.ts";
import { forEachInStretches } from "../../tools/pace.ts";
import { PROJECT_FILES } from "../../tools/sandbox/guarded.ts";
import { type CommandReach, mayRun, reachOf } from "../../tools/shell/command-reach.ts";
import { rulesNeeded } from "../../tools/shell/command-rules.ts";
import { programName } from "../../tools/shell/programs.ts";
import { Declined } from "../../tools/tool.ts";
import { isMeantBy } from "../agent/tools/aliases.ts";
import { homesOf } from "../config/other-tools/homes.ts";
import { CommandPlaces } from "./command-places.ts";
import { type Anchors, type PlaceTest, pathTest } from "./path-rules.ts";

/** Whoever writes these decides what runs next. */
const PROTECTED = [".git", ...PROJECT_FILES];

interface Entry extends Permission {
  subject: Subject;
  covers: PlaceTest;
}

/** All that an action is known to touch. */
interface Reach {
  action: Action;
  commands: string[][];
  reads: Place[];
  /** For each file that a command reads, the places that it may be. */
  commandReads: Place[][];
  writes: Place[];
}

/** The rules as they stand at one moment, and what they say of an action. */
export class Rulebook {
  private readonly entries: Entry[];
  private readonly anchors: Anchors;

  constructor(
    permissions: Permission[],
    root: string,
    private readonly folder: Folder,
    private readonly env: Env,
  ) {
    this.anchors = { root, userHome: env.HOME ?? env.USERPROFILE };
    this.entries = permissions.flatMap((permission) => {
      const subject = subjectOf(permission.rule);
      if (!subject) return [];
      const restricts = permission.effect !== "allow";
      const covers: PlaceTest = "glob" in subject ? pathTest(subject.glob, this.anchors, restricts) : () => false;
      return { ...permission, subject, covers };
    });
  }

  restrictsAs(other: Rulebook): boolean {
    const limitsOf = ({ entries }: Rulebook): string =>
      JSON.stringify(entries.flatMap(({ effect, rule }) => (effect === "allow" ? [] : [effect, rule])));
    return limitsOf(this) === limitsOf(other);
  }

  /** The strongest restriction on reading a place. */
  readonly restrictionOn = (place: Place): Effect | undefined =>
    this.entries.find(({ effect, subject, covers }) => effect !== "allow" && subject.kind === "read" && covers(place))
      ?.effect;

  /** Why the action must be asked about in any mode, if it must. Throws if a rule denies it. */
  async objection(action: Action): Promise<string | undefined> {
    const script = action.command === undefined ? undefined : await reachOf(action.command, this.env);
    const places = script && new CommandPlaces(script, new Folder(this.folder.root, this.anchors.userHome));
    const limits = this.entries.filter(({ effect }) => effect !== "allow");
    const reach: Reach = {
      action,
      commands: script?.commands ?? [],
      reads: action.reads ?? [],
      commandReads: places && limits.some(({ subject }) => subject.kind === "read") ? places.read() : [],
      writes: [...(action.writes ?? []), ...(places?.written() ?? [])],
    };
    const met = limits.find((entry) => restricts(entry, reach));
    if (met?.effect === "deny") {
      throw new Declined(
        `Denied by the user's rule ${met.rule}.`,
        `Do not try it another way. Refused: ${action.summary}`,
        "rule",
      );
    }
    if (met) return `Your rule asks about ${met.rule}`;

    const changed = [...reach.writes, ...(places?.perhapsChanged() ?? [])];
    const guards = changed.length > 0 ? [...PROTECTED, ...Object.values(homesOf(this.env)).map(literalGlob)] : [];
    const covered = new Set<Place>();
    await forEachInStretches(guards, (name) => {
      const covers = pathTest(name, this.anchors, true);
      for (const place of changed) if (covers(place)) covered.add(place);
    });
    const guarded = changed.filter((place) => covered.has(place));
    if (guarded.length > 0)
      return `This can change what git or Hearth runs: ${guarded.map(({ shown }) => shown).join(", ")}`;
    if (!script) return undefined;

    const pathLimits = limits.filter(({ subject }) => "glob" in subject);
    const mentioned = pathLimits.length > 0 ? (places?.mentioned() ?? []) : [];
    const named = pathLimits.find(({ covers }) => mentioned.some(covers));
    if (named) return `The command names a path of your rule ${named.rule}`;
    const atRisk = script.isUnderstood ? undefined : limits.find((entry) => mightBreak(script, entry));
    return atRisk && `Hearth cannot tell all that this does, so cannot hold it to your rule ${atRisk.rule}`;
  }

  /** What an answer of "always" would have to add. Nothing, if the allow rules cover the action. */
  async missing(action: Action): Promise<Rule[]> {
    const allowed = this.entries.filter(({ effect }) => effect === "allow");
    const { command, host, writes, tool, tools = [tool] } = action;
    const isNamed = (name: string): boolean => allowed.some(({ subject }) => namesTool(subject, name));
    // A change set's tools each need their own rule. Any other call has its several names for one act.
    if (writes ? tools.every(isNamed) : tools.length === 0 || tools.some(isNamed)) return [];
    if (command !== undefined) {
      const granted = allowed.flatMap(({ subject }) =>
        subject.kind === "command" || subject.kind === "script" ? subject : [],
      );
      return rulesNeeded(command, this.folder, granted, this.env);
    }
    if (host !== undefined) {
      return allowed.some(({ subject }) => subject.kind === "host" && isHost(subject.host, host))
        ? []
        : [{ kind: "host", host }];
    }
    if (!writes) return [{ kind: "tool", name: tool }];
    const isAllowed: PlaceTest = (place) =>
      allowed.some(({ subject, covers }) => subject.kind === "writes" || (subject.kind === "edit" && covers(place)));
    return writes.every(isAllowed) ? [] : [{ kind: "writes" }];
  }
}

function restricts({ subject, covers }: Entry, { action, commands, reads, commandReads, writes }: Reach): boolean {
  switch (subject.kind) {
    case "command":
      if (subject.words.length === 0) return action.command !== undefined;
      return commands.some((words) => mayRun(words, subject.words, subject.exact));
    case "like": {
      const texts = commands.map(([program = "", ...args]) => [programName(program), ...args].join(" "));
      return [action.command, ...texts, ...commands.map((words) => words.join(" "))].some(
        (text) =>
          text !== undefined &&
          [subject.pattern, subject.pattern.replace(/ \*$/, "")].some((pattern) => isLike(pattern, text)),
      );
    }
    case "script":
      return subject.text === action.command;
    case "read":
      return reads.some(covers) || commandReads.some((places) => places.every(covers));
    case "edit":
      return writes.some(covers);
    case "writes":
      return writes.length > 0;
    case "host": {
      const forms = action.host === undefined ? [] : [action.host, action.host.replace(/\.?(:\d+)?$/, "")];
      return forms.some((host) => isHost(subject.host, host));
    }
    case "mcp":
    case "tool":
      return (action.tools ?? [action.tool]).some(
        (name) =>
          namesTool(subject, name) ||
          (subject.kind === "tool" && isMeantBy(subject.name, name, action.command !== undefined)),
      );
  }
}

/** For a script that is not fully understood. */
function mightBreak({ programs, showsItsPaths }: CommandReach, { effect, subject }: Entry): boolean {
  if (subject.kind === "command") return programs?.has(programName(subject.words[0] ?? "")) ?? true;
  if (subject.kind === "like") {
    const [program = ""] = subject.pattern.split(" ");
    return !programs || (!program.includes("*") && programs.has(programName(program)));
  }
  if (effect !== "deny") return false;
  if (subject.kind === "script") return !programs;
  return ("glob" in subject || subject.kind === "writes") && !showsItsPaths;
}

/** `*` stands for any text. */
function isLike(pattern: string, text: string): boolean {
  const [first = "", ...others] = pattern.split("*");
  const last = others.pop();
  if (last === undefined || !text.startsWith(first)) return text === pattern;
  let at = first.length;
  for (const piece of others) {
    at = text.indexOf(piece, at);
    if (at === -1) return false;
    at += piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

function isHost(pattern: string, host: string): boolean {
  return pattern.startsWith("*") ? host.endsWith(pattern.slice(1)) : host === pattern;
}

function namesTool(subject: Subject, tool: string): boolean {
  if (subject.kind === "tool") return subject.name === tool || (subject.name === "mcp" && tool.startsWith("mcp:"));
  return (
    subject.kind === "mcp" && `${tool}:`.startsWith(["mcp", ...subject.name.split("/").filter(Boolean), ""].join(":"))
  );
}
