import { hash } from "node:crypto";
import type { Logger } from "pino";
import { messageOf } from "../../../protocol/errors.ts";
import type { EventBody } from "../../../protocol/events/events.ts";
import type { Mode } from "../../../protocol/settings/permissions.ts";
import type { CommandHost } from "../../../tools/programs/host.ts";
import type { Project } from "../../../tools/project.ts";
import type { ProjectHost } from "../../../tools/tool.ts";
import { matcherOf } from "../../config/other-tools/claude-hooks.ts";
import { DAEMON_NAME } from "../../log/caller.ts";
import { TurnStopped } from "../../log/ending.ts";
import type { Turn } from "../../log/turn.ts";
import type { Store } from "../../store/store.ts";
import { type Hook, type Outcome, runHook } from "./run.ts";

const CLAUDE_MODES: Record<Mode, string> = {
  plan: "plan",
  ask: "default",
  "accept-edits": "acceptEdits",
  yolo: "bypassPermissions",
};

/** Where a lead turn keeps its hooks for its sub-agents. */
export interface HookHolder {
  project?: Pick<Project, "hooks" | "root">;
}

/** What a hook is told of an occasion, in Hearth's words and in Claude Code's. */
export interface Details {
  own: object;
  claude: object;
}

/**
 * The hooks of one turn. They are read as its lead turn starts, so nothing that the turn does to a config file lifts
 * one, for itself or for a sub-agent.
 */
export class Hooks {
  private readonly hooks: Hook[];
  private readonly root: string;

  constructor(
    private readonly services: { store: Store; logger: Logger },
    readonly turn: Turn,
    readonly host: CommandHost & ProjectHost,
    family: HookHolder,
    private readonly mode: () => Mode,
  ) {
    family.project ??= guardedProject(turn, host);
    this.hooks = family.project.hooks;
    this.root = family.project.root;
  }

  /** With `names`, one of Claude Code's must have a matcher that fits any of them. */
  on(event: Hook["on"], ...names: string[]): Hook[] {
    const fits = ({ claude }: Hook): boolean =>
      !claude || names.length === 0 || names.some((name) => matcherOf(claude.matcher)?.(name));
    return this.hooks.filter((hook) => hook.on === event && fits(hook));
  }

  /**
   * Runs a hook once for an occasion, which may come up again when a file moves on or after a restart. What it said
   * is then taken from the log. `alongside` gives the events that must be logged exactly if it has run.
   */
  async once(
    hook: Hook,
    occasion: unknown[],
    details: Details,
    alongside?: (outcome: Outcome) => EventBody[],
  ): Promise<Outcome> {
    const { turnId, transcript } = this.turn;
    const key = hash(
      "sha256",
      JSON.stringify([...occasion.slice(0, 2), hook.name, hook.command, ...occasion.slice(2)]),
    ).slice(0, 16);
    let outcome: Outcome | undefined = transcript.last("hook.finished", (event) => event.key === key);
    if (!outcome) {
      const { notice: _notice, ...said } = hook.claude?.isAsync
        ? this.inBackground(hook, details)
        : await this.run(hook, details);
      outcome = said;
      await this.services.store.whenWritable({ signal: this.host.signal });
      if (!this.host.signal.aborted)
        transcript.append(
          { type: "hook.finished", turnId, hook: hook.name, key, ...said },
          ...(alongside?.(said) ?? []),
        );
    }
    return outcome;
  }

  /** Nothing waits for it, so it can say nothing. */
  inBackground(hook: Hook, details: Details): Outcome {
    this.run(hook, details).catch((err) => this.services.logger.warn({ err }, "hook failed"));
    return { verdict: "passed", text: "" };
  }

  async run(hook: Hook, { own, claude }: Details): Promise<Outcome> {
    const { sessionId, turnId } = this.turn;
    const folder = this.host.folder.root;
    const input = hook.claude
      ? { session_id: sessionId, cwd: folder, permission_mode: CLAUDE_MODES[this.mode()], ...claude }
      : { on: hook.on, sessionId, turnId, folder, ...own };
    const named = `The hook ${hook.name} (${hook.source})`;
    try {
      const outcome = await runHook(hook, input, this.host, this.root);
      if (outcome.notice) this.warn(`${named} ${outcome.notice}`.trim(), true);
      return outcome;
    } catch (error) {
      const text = `${named} failed: ${messageOf(error)}`.trim();
      this.warn(text, false);
      return { verdict: "failed", text };
    }
  }

  private warn(text: string, isOnce: boolean): void {
    const { transcript, signal } = this.turn;
    if (signal.aborted || (isOnce && transcript.last("notice", (event) => event.text === text))) return;
    transcript.appendAs(DAEMON_NAME, { type: "notice", level: "warning", text });
  }
}

/** A turn that only compacts calls no tool, and so needs no guard. */
function guardedProject({ prompt }: Turn, host: CommandHost & ProjectHost): Project {
  const project = host.project();
  if (project.whyUnguarded && !prompt.compact)
    throw new TurnStopped(`The turn cannot run unguarded. ${project.whyUnguarded}`);
  return project;
}
