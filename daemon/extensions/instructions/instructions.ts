import { dirname, sep } from "node:path";
import type { EventBody } from "../../../protocol/events/events.ts";
import type { Effect } from "../../../protocol/settings/permissions.ts";
import { head } from "../../../protocol/text.ts";
import { contains, type Place } from "../../../tools/folder.ts";
import { type Briefing, briefing } from "../../agent/prompt/briefing.ts";
import { denyList } from "../../config/deny-list.ts";
import { projectFolders } from "../../config/files/project.ts";
import type { Transcript } from "../../log/transcript.ts";
import type { KnownFile } from "../../store/seen-files.ts";
import type { Where } from "../markdown-files.ts";
import { Places } from "./places.ts";
import { type Instruction, InstructionReader } from "./reader.ts";
import type { Rule } from "./rules.ts";

/** In characters, for each of: the user's files, the project's, and those that are given on the way. */
const ROOM = 40_000;
/** How many of the files that a session has seen last count as worked on. */
export const MOST_WORKED_ON = 200;
const LATE_TOPIC = "instructions in ";

/** What the user's rules say of reading a place. */
export type ReadRules = (place: Place) => Effect | undefined;

/** `reach` says which files it holds for. */
type Due = Instruction & { reach: string };

/** The instructions of one turn: those that always hold, and those that wait until the model works on certain files. */
export class Instructions {
  readonly briefings: Briefing[] = [];
  /** The files that always hold, and the rules that wait with their globs. */
  private readonly files: { path: string; globs?: string[] }[] = [];
  private waiting: Rule[] = [];
  private readonly root: string;
  private readonly reader: InstructionReader;
  private readonly places: Places;
  /** The files and folders that have been looked at. */
  private readonly visited: Set<string>;

  private constructor(
    private readonly where: Where,
    private readonly folders: readonly string[],
    restrictionOn: ReadRules,
  ) {
    const { cwd, home, env, settings } = where;
    const userHome = env.HOME ?? env.USERPROFILE;
    this.root = folders.at(-1) ?? cwd;
    this.visited = new Set(folders);
    this.reader = new InstructionReader({
      userHome,
      followsImports: settings.otherTools === true,
      refusal(named, real) {
        if (denyList(settings.denyPaths, userHome, home)(real)) return "it is on the deny list (denyPaths)";
        const effect = restrictionOn({ real, named, shown: named, inside: contains(cwd, real) });
        return effect && `a rule ${effect === "deny" ? "denies" : "asks about"} reading it`;
      },
    });
    this.places = new Places(where, this.root, this.reader);
  }

  static async load(where: Where, restrictionOn: ReadRules): Promise<Instructions> {
    const loaded = new Instructions(where, projectFolders(where.cwd), restrictionOn);
    loaded.brief("user's instructions", [await loaded.places.ofUser()]);
    const ofProject: Rule[][] = [];
    for (const folder of loaded.folders) ofProject.push(await loaded.places.inFolder(folder));
    loaded.brief("project's instructions", ofProject);
    return loaded;
  }

  /**
   * The messages that working on these files calls for. Each has a digest, so the log says what was told before a
   * restart, and a summary is followed by it again.
   */
  async newsFor(seen: KnownFile[], transcript: Transcript): Promise<EventBody[]> {
    const due = await this.dueFor(seen);
    if (due.length === 0 && this.reader.warnings.size === 0) return [];
    const earlier = transcript.all("context.added").filter(({ topic }) => topic.startsWith(LATE_TOPIC));
    const told = new Map(earlier.map(({ topic, text, digest }) => [topic, { digest, length: text.length }]));
    const news = due.flatMap((file): EventBody[] => {
      const { topic, digest } = briefing(LATE_TOPIC + file.path, file.text);
      if ([...told.values()].some((each) => each.digest === digest)) return [];
      const change = told.delete(topic) ? " They replace what this file said before." : "";
      const section = this.fitted(file, ROOM - [...told.values()].reduce((sum, { length }) => sum + length, 0));
      if (!section) return [];
      const text = `These instructions hold for ${file.reach}.${change} ${section}`;
      told.set(topic, { digest, length: text.length });
      return [{ type: "context.added", topic, digest, text }];
    });
    const isNew = (line: string): boolean => !transcript.last("notice", ({ text }) => text.split("\n").includes(line));
    const warnings = this.takeWarnings().filter(isNew);
    return [...news, ...warnings.map((text): EventBody => ({ type: "notice", level: "warning", text }))];
  }

  /** All the files that hold for a session that has worked on these, or wait for it to. */
  async filesFor(seen: KnownFile[]): Promise<{ path: string; globs?: string[] }[]> {
    const due = await this.dueFor(seen);
    return [
      ...this.files,
      ...due.flatMap(({ path }) => (this.files.some((file) => file.path === path) ? [] : { path })),
    ];
  }

  /** What was found and is not used, each with its reason. */
  get problems(): string[] {
    return [...this.briefings.flatMap(({ warning }) => warning?.split("\n") ?? []), ...this.reader.warnings];
  }

  /** What these files bring that none did before. */
  private async dueFor(seen: KnownFile[]): Promise<Due[]> {
    if (!this.where.settings.otherTools) return [];
    const reals = seen.slice(0, MOST_WORKED_ON).map(({ real }) => real);
    const fresh = reals.filter((real) => !this.visited.has(real) && contains(this.root, real));
    const due: Due[] = [];
    const take = (rule: Rule, reach: string): void =>
      void due.push(...this.reader.withImports(rule, rule.owner).map((file) => ({ ...file, reach })));
    for (const real of fresh) {
      this.visited.add(real);
      for (const folder of this.newFoldersAbove(real)) {
        for (const rule of await this.places.inFolder(folder)) {
          if (rule.scope) this.waiting.push(rule);
          else take(rule, `the files in ${folder}`);
        }
      }
      const met = this.waiting.filter(({ scope }) => scope?.covers(real));
      this.waiting = this.waiting.filter((rule) => !met.includes(rule));
      for (const rule of met) take(rule, `files that match ${rule.scope?.globs.join(", ")}`);
    }
    return due;
  }

  /** The farthest first. A dependency's instructions are for those who work on it. */
  private newFoldersAbove(real: string): string[] {
    const folders: string[] = [];
    for (let folder = dirname(real); !this.visited.has(folder) && contains(this.root, folder); ) {
      this.visited.add(folder);
      if (!folder.slice(this.root.length).split(sep).includes("node_modules")) folders.unshift(folder);
      folder = dirname(folder);
    }
    return folders;
  }

  /** `byFolder` is nearest first, and shares the room in that order. The nearest folder is told last. */
  private brief(topic: string, byFolder: Rule[][]): void {
    const sections: string[] = [];
    let room = ROOM;
    for (const rules of byFolder) {
      const files = rules.flatMap((rule) => (rule.scope ? [] : this.reader.withImports(rule, rule.owner)));
      const here = files.flatMap((file) => {
        const section = this.fitted(file, room);
        room -= file.text.length;
        if (section) this.files.push({ path: file.path });
        return section ?? [];
      });
      sections.unshift(...here);
      for (const rule of rules.filter(({ scope }) => scope)) {
        this.waiting.push(rule);
        this.files.push({ path: rule.path, globs: rule.scope?.globs });
      }
    }
    this.briefings.push(briefing(topic, sections.join("\n\n"), this.takeWarnings().join("\n") || undefined));
  }

  private fitted({ path, text }: Instruction, room: number): string | undefined {
    if (room <= 0) {
      this.reader.leaveOut(path, "nearer instructions take all of the 40,000 characters");
      return undefined;
    }
    const cut = text.length > room && `Only the first ${room.toLocaleString("en")} characters of ${path} are used.`;
    if (cut) this.reader.warnings.add(cut);
    return `From ${path}:\n\n${head(text, room)}${cut ? `\n\n[${cut}]` : ""}`;
  }

  private takeWarnings(): string[] {
    const warnings = [...this.reader.warnings];
    this.reader.warnings.clear();
    return warnings;
  }
}
