import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { HearthError } from "../../protocol/errors.ts";
import type { SessionSettings } from "../../protocol/settings/settings.ts";
import { GitCommand } from "../../tools/git/git-command.ts";
import { Checkout } from "../../tools/git/repository/checkout.ts";
import { runConfigured } from "../../tools/programs/configured-command.ts";
import { ModelOutput } from "../../tools/programs/output/model-output.ts";
import type { WorkspaceHost } from "../../tools/runner/host.ts";
import { type CommandOutput, describeEnding, LONGEST_TIMEOUT_MS, untilFlooded } from "../../tools/shell/bash.ts";
import { ToolError } from "../../tools/tool.ts";
import { Rulebook } from "../approvals/rulebook.ts";
import { SavedRules } from "../approvals/saved-rules.ts";
import { checkoutOf } from "../config/files/checkout.ts";
import type { Caller } from "../log/caller.ts";
import type { OpServices } from "../ops/runner.ts";
import type { Session } from "../store/sessions.ts";
import type { WorkspaceUse } from "../workspaces/workspace.ts";

const OUTPUT_ROOM = 10_000;

/** Who acts on a checkout, and under whose settings and rules. */
export interface Actor {
  caller: Caller;
  signal: AbortSignal;
  chosen?: SessionSettings;
  session?: Session;
  onOutput?(text: string): void;
}

/** A use of a folder. `writable` widens the sandbox, if that is on. */
export function useOf({ config }: OpServices, cwd: string, actor: Actor, writable: string[] = []): WorkspaceUse {
  const { caller, signal, onOutput, session, chosen = session?.settings } = actor;
  const { settings } = config.resolve({ env: caller.env, cwd, chosen });
  const sandboxFolders = [...settings.sandboxFolders, ...writable];
  return { cwd, caller, signal, onOutput, settings: { ...settings, sandboxFolders } };
}

/** One checkout, as Hearth itself works on it for a user. Whatever may run the project's code obeys the sandbox. */
export class Site {
  readonly host: WorkspaceHost;
  /** For questions, and for plumbing that runs no hook. */
  readonly checkout: Checkout;
  private rules: Rulebook | undefined;

  constructor(
    readonly services: OpServices,
    readonly root: string,
    readonly actor: Actor,
  ) {
    this.host = services.workspaces.open(useOf(services, root, actor)).host;
    this.checkout = new Checkout(this.host, root);
  }

  /** By the deny list, or by a rule that denies reading it. */
  isDenied(name: string): boolean {
    const { services, root, actor, host } = this;
    this.rules ??= new Rulebook(
      new SavedRules(services, root, actor.caller.env, actor.session).listWhole(),
      root,
      host.folder,
      actor.caller.env,
    );
    const real = this.checkout.realOf(name.replace(/\/$/, ""));
    return host.git.isDenied(real) || this.rules.restrictionOn(host.folder.placeOf(real)) === "deny";
  }

  /** Runs git as the user would, with hooks. In the sandbox it may write the repository too. */
  async git(args: string[], stdin?: string): Promise<CommandOutput> {
    const { claimed } = checkoutOf(this.root);
    const { host } = this.services.workspaces.open(
      useOf(this.services, this.root, this.actor, claimed ? [claimed] : []),
    );
    const hooks = await this.borrowedHooks();
    const command = hooks ? ["-c", `core.hooksPath=${hooks}`, ...args] : args;
    return new GitCommand(this.checkout, [command], { ...host, budget: 2 * OUTPUT_ROOM, reader: "user" }).run(stdin);
  }

  /** The main checkout's folder of hooks, if this one lacks it. Husky's is ignored, so git would run no hook here. */
  private async borrowedHooks(): Promise<string | undefined> {
    const { project } = checkoutOf(this.root);
    if (project === this.root) return undefined;
    const found = await this.checkout.find("config", "--show-scope", "--type=path", "--get-all", "core.hooksPath");
    // The scope `command` is Hearth's own, which turns hooks off for plumbing.
    const path = found
      ?.split("\n")
      .findLast((line) => !line.startsWith("command\t"))
      ?.replace(/^\w+\t/, "");
    if (!path || existsSync(resolve(this.root, path))) return undefined;
    return existsSync(resolve(project, path)) ? resolve(project, path) : undefined;
  }

  /** Runs a command of the user's or of a trusted project's. Of long output, the failures are kept. */
  async run(command: string, folder: string): Promise<{ ok: boolean; outcome: string; output: string }> {
    const seen = new ModelOutput(undefined);
    const show = untilFlooded((text) => this.host.onOutput(text));
    const onOutput = (text: string): void => {
      seen.add(text);
      show(text);
    };
    const run = { command, values: {}, root: folder, timeoutSeconds: LONGEST_TIMEOUT_MS / 1000, capacity: 1, onOutput };
    const { ending } = await runConfigured(run, this.host);
    this.actor.signal.throwIfAborted();
    const ok = ending.kind === "exited" && ending.code === 0;
    return { ok, outcome: describeEnding(ending, LONGEST_TIMEOUT_MS), output: seen.read(OUTPUT_ROOM).text };
  }
}

/** For a method's caller, what git refused is no fault in Hearth. */
export function asRefusal(error: unknown): never {
  throw error instanceof ToolError ? new HearthError("Conflict", error.message) : error;
}
