import type { Env } from "../../protocol/environment.ts";
import { isError } from "../../protocol/errors.ts";
import type { EventBody } from "../../protocol/events/events.ts";
import { EFFECTS, type Mode, type Permission, tighter } from "../../protocol/settings/permissions.ts";
import type { SessionSettings } from "../../protocol/settings/settings.ts";
import { contains, type Folder } from "../../tools/folder.ts";
import { atOneMoment } from "../config/files/moment.ts";
import type { TurnRef } from "../log/family.ts";
import type { Transcript } from "../log/transcript.ts";
import { Rulebook } from "./rulebook.ts";
import type { RuleSources } from "./saved-rules.ts";
import { SavedRules } from "./saved-rules.ts";

export const PLAN_MODE =
  "Plan mode is on, so nothing may be written, and only plain commands that read (ls, cat, grep, git log) run. " +
  "Read and search as you need, then present your plan, whole, in your last reply. The user decides when it starts.";

interface Permissions {
  mode: Mode;
  /** A confined command needs no question. */
  trustsSandbox: boolean;
}

/** The mode and the rules of a lead turn, read afresh for each call so that a change holds at once. */
export class Policy {
  private lastRead: Permissions | undefined;
  /** Each restriction of another tool's that this turn has seen. A command could otherwise lift it, as by a checkout. */
  private readonly foreign = new Map<string, Permission>();

  constructor(
    private readonly sources: RuleSources,
    private readonly lead: TurnRef,
    private readonly env: Env,
  ) {}

  /** A project file that is broken in the middle of a turn must not stop the turn from mending it. */
  permissions(): Permissions {
    try {
      this.lastRead = atOneMoment(() => this.read());
    } catch (error) {
      if (!this.lastRead || !isError(error, "BadConfig")) throw error;
    }
    return this.lastRead;
  }

  private read(): Permissions {
    const { store, config } = this.sources;
    const { sessionId, turnId } = this.lead;
    const { cwd, settings: chosen } = store.sessions.get(sessionId);
    const prompt = store.prompts.get(sessionId, turnId);
    const scope = { env: this.env, cwd, chosen };
    const settingsWith = (changes?: SessionSettings) =>
      config.resolve({ ...scope, chosen: config.merge(scope, changes) }).settings;

    const { mode: ofTurn, sandboxAutoApprove } = settingsWith(prompt.settings);
    const ofSession = prompt.settings ? settingsWith().mode : ofTurn;
    if (prompt.role === "agent") return { mode: tighter(tighter(ofTurn, ofSession), "ask"), trustsSandbox: false };
    // A later choice for the session outweighs the prompt's, since it may be how the user takes back --yolo.
    const choosers = store.permissions.modeChoosers(sessionId, turnId);
    const mode = choosers.includes("user") ? ofSession : choosers.length > 0 ? tighter(ofTurn, ofSession) : ofTurn;
    return { mode, trustsSandbox: sandboxAutoApprove };
  }

  rules(folder: Folder): Rulebook {
    return atOneMoment(() => this.readRules(folder));
  }

  private readRules(folder: Folder): Rulebook {
    const { store } = this.sources;
    const session = store.sessions.get(this.lead.sessionId);
    const saved = new SavedRules(this.sources, session.cwd, this.env, session);
    const ofTurn = store.prompts.get(session.id, this.lead.turnId).settings?.permissions;
    // Path rules start at the top of a sub-agent's own worktree too.
    const root = contains(saved.root, folder.root) ? saved.root : (store.worktrees.at(folder.root)?.root ?? saved.root);
    const now = saved.list(ofTurn);
    for (const each of now)
      if (each.source && each.effect !== "allow") this.foreign.set(`${each.effect} ${each.rule}`, each);
    const all = [...this.foreign.values(), ...now.filter(({ source, effect }) => !source || effect === "allow")];
    return new Rulebook(
      EFFECTS.flatMap((effect) => all.filter((each) => each.effect === effect)),
      root,
      folder,
      this.env,
    );
  }

  /** For when the user accepts a plan. The session goes on in the mode that it would have had without planning. */
  endOfPlanning(): EventBody {
    const { store, config } = this.sources;
    const { sessionId, turnId } = this.lead;
    const { cwd, settings } = store.sessions.get(sessionId);
    const { mode: _planning, ...others } = settings;
    const modes = [settings, others].map((chosen) => config.resolve({ env: this.env, cwd, chosen }).settings.mode);
    const mode = modes.find((each) => each !== "plan") ?? "ask";
    // The mark makes the session's mode outweigh the prompt's, which must not cost a prompt its --yolo.
    const modeChosenBy = store.prompts.get(sessionId, turnId).settings?.mode ? "user" : undefined;
    return { type: "session.updated", settings: { ...settings, mode }, modeChosenBy };
  }

  /** Tells the model when planning starts or ends. The other modes change only what the user is asked. */
  news(transcript: Transcript): EventBody[] {
    const digest = this.permissions().mode === "plan" ? "plan" : "act";
    if (digest === (transcript.lastDigest("mode") ?? "act")) return [];
    const text = digest === "plan" ? PLAN_MODE : "Plan mode is over. You may edit files and run commands.";
    return [{ type: "context.added", topic: "mode", digest, text }];
  }
}
