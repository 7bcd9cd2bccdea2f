import { existsSync } from "node:fs";
import { type Env, isSwitchedOn } from "../../protocol/environment.ts";
import type { Settings } from "../../protocol/settings/settings.ts";
import type { Address } from "../../protocol/wire/address.ts";
import type { Action } from "../../tools/action.ts";
import type { Journal, Writer } from "../../tools/changes/writer.ts";
import type { ValidatorProcess } from "../../tools/checks/validator-process.ts";
import { refuseIfUnsaved } from "../../tools/files/unsaved.ts";
import { contains, Folder, type Place, realPathOf } from "../../tools/folder.ts";
import { hasForge } from "../../tools/forge/repository/address.ts";
import type { LanguageServer } from "../../tools/language/language-server.ts";
import type { WorkspaceHost } from "../../tools/runner/host.ts";
import type { ToolRuntime } from "../../tools/runner/runtime.ts";
import { withSafePath } from "../../tools/sandbox/sandbox.ts";
import type { SeenFiles } from "../../tools/seen-files.ts";
import { Declined, ToolError } from "../../tools/tool.ts";
import type { Editors } from "../clients/editors.ts";
import type { Config } from "../config/config.ts";
import { denyList } from "../config/deny-list.ts";
import { checkoutOf } from "../config/files/checkout.ts";
import { loadProject } from "../config/load-project.ts";
import { commandEnv } from "../config/secrets.ts";
import type { McpServers } from "../extensions/mcp/servers.ts";
import type { Caller } from "../log/caller.ts";
import type { TurnRef } from "../log/family.ts";
import type { SupervisedPool } from "../processes/supervised-pool.ts";
import { fetchFor } from "../providers/common/http.ts";
import type { Store } from "../store/store.ts";
import type { Subscriptions } from "../streaming/subscriptions.ts";
import type { Captures } from "../undo/capture.ts";
import { capturedFolders } from "./added-folders.ts";
import { forgeAccess } from "./forge-access.ts";
import { gitAccess } from "./git-access.ts";
import type { Notifiers } from "./notifiers.ts";
import { sandboxFor } from "./sandbox.ts";
import { outputFolder, savedOutputs } from "./saved-outputs.ts";

/** Who works where. A use by a turn has its session's ids. */
export interface WorkspaceUse {
  cwd: string;
  caller: Caller;
  settings: Settings;
  signal: AbortSignal;
  onOutput?(text: string): void;
  readOnly?: boolean;
  /** What a caller with no session has read before. */
  seen?: SeenFiles;
  sessionId?: string;
  turnId?: string;
  /** The turn whose undo takes back what is written. For a sub-agent, that of the main agent. */
  lead?: TurnRef;
  /** In place of `lead`, for a sub-agent that works in a worktree of its own. */
  undoneWith?: TurnRef;
}

/** What turns and ops have in common. Its `authorize` holds for all callers, before their own rules. */
export interface Workspace extends Omit<ToolRuntime, "tools"> {
  /** For when a command is likely to come. */
  warmCapture(): Promise<void>;
}

/** What tools need that outlasts a call. */
export interface WorkspaceParts {
  address: Address;
  store: Store;
  config: Config;
  subscriptions: Subscriptions;
  writer: Writer;
  captures: Captures;
  editors: Editors;
  notifiers: Notifiers;
  mcpServers: McpServers;
  languageServers: SupervisedPool<LanguageServer>;
  validatorProcesses: SupervisedPool<ValidatorProcess>;
}

export interface Workspaces {
  open(use: WorkspaceUse): Workspace;
}

export function openWorkspace(services: WorkspaceParts, use: WorkspaceUse): Workspace {
  const { store, writer } = services;
  const { caller, settings, signal, sessionId, turnId } = use;
  const addDirs = sessionId && turnId ? store.prompts.get(sessionId, turnId).settings?.addDirs : undefined;
  const folder = folderOf(use, services.config.home, addDirs?.map(realPathOf));
  const journal = store.journal.for({
    folder: folder.root,
    ...(use.undoneWith ?? use.lead),
    megabytes: settings.journalMegabytes,
  });
  const home = realPathOf(services.address.home);
  // A lead and its sub-agents share one folder of outputs. Nothing is saved where denyPaths would keep the model out.
  const owner = use.lead && folder.admits(outputFolder(home, use.lead.sessionId)) ? use.lead.sessionId : undefined;
  const readable = owner ? [outputFolder(home, owner)] : undefined;
  const sandbox = settings.sandbox
    ? { ...sandboxFor(folder.root, settings, caller.env, services.address, folder.added), readable }
    : undefined;
  const writable = (): Promise<void> => store.whenWritable(sessionId ? { signal } : {});
  const gitEnv = (): Env => (sandbox ? withSafePath(caller.env, sandbox) : caller.env);
  const port = store.worktrees.at(folder.root)?.port;
  const host: WorkspaceHost = {
    folder,
    signal,
    env: { ...commandEnv(caller.env, settings), ...(port && { PORT: `${port}`, HEARTH_PORT: `${port}` }) },
    fetch: fetchFor(caller.env),
    seen: sessionId ? store.seenFiles.of(sessionId) : (use.seen ?? new Map()),
    symbols: store.symbols,
    processes: store.processes.ledger({ sessionId, turnId }),
    sandbox,
    savedOutputs: owner ? savedOutputs(home, owner, store.sessions) : undefined,
    languageServers: services.languageServers,
    validatorProcesses: services.validatorProcesses,
    project: () => loadProject(folder.root, services.config.path, store.trust, caller.env),
    mcp: (server) =>
      services.mcpServers.find(server, {
        project: host.project(),
        clientEnv: caller.env,
        userFile: services.config.path,
        env: host.env,
        signal,
        sessionId: use.lead?.sessionId,
      }),
    git: {
      ...gitAccess(services, caller.env, settings, folder),
      async pullLines(root, branch, isPushed) {
        if (!hasForge(checkoutOf(root).claimed, settings)) return [];
        return (await import("../../tools/forge/reports/branch.ts")).pullLines(host, root, branch, isPushed);
      },
    },
    forges: forgeAccess(store, settings, use.lead?.sessionId),
    aroundCommand: (command, run) =>
      capturedFolders(folder).reduce(
        (inner, each) => () =>
          services.captures.around({ folder: each, env: gitEnv(), signal, journal }, command, inner),
        () => run().finally(writable),
      )(),
    unsavedText: async (place) => use.lead && services.editors.unsavedText(use.lead.sessionId, use.cwd, place, signal),
    onOutput: (text) => use.onOutput?.(text),
  };
  return {
    host,
    warmCapture: () => services.captures.warmUp({ folder, env: gitEnv(), signal }),
    requireWritable(tool, summary) {
      refuseIfReadOnly({ tool, summary }, use);
      refuseIfGone(folder);
    },
    async authorize(action) {
      refuseIfReadOnly(action, use);
      for (const place of action.writes ?? []) await refuseIfUnsaved(place, host);
      await writable();
    },
    async commit(changes, { onBegin, verify } = {}) {
      // The user may have typed, or removed the folder, while the approval was open.
      for (const { place } of changes) await refuseIfUnsaved(place, host);
      await writable();
      await store.journal.storeAhead(changes);
      const begin: Journal["begin"] = (entries) => {
        onBegin?.();
        return journal.begin(entries);
      };
      return writer.commit(changes, { begin, confirm: () => refuseIfGone(folder) }, () =>
        Promise.resolve(verify?.()).then(writable),
      );
    },
    finished: (calls, results) => {
      const origin = { caller: caller.name, sessionId, folder: folder.root };
      store.calls.record(origin, calls, results);
      services.notifiers.tell(host, origin, calls, results);
    },
  };
}

/** A turn may read anywhere and asks before it writes outside. Any other caller stays in its folder. */
function folderOf({ cwd, caller, settings, sessionId }: WorkspaceUse, hearthHome: string, added?: string[]): Folder {
  const userHome = caller.env.HOME ?? caller.env.USERPROFILE;
  const isDenied = denyList(settings.denyPaths, userHome, hearthHome);
  const unbounded = new Folder(cwd, userHome);
  const isWithinBounds = ({ real, inside }: Place): boolean =>
    inside ||
    sessionId !== undefined ||
    (caller.role === "user" && settings.extraFolders.some((extra) => contains(unbounded.locate(extra).real, real)));

  const refusal = (place: Place): string | undefined => {
    if (isDenied(place.real)) return `${place.shown} is on the user's deny list (denyPaths), so no tool may touch it.`;
    if (isWithinBounds(place)) return undefined;
    const wayOut = caller.role === "user" ? " Widen it with cwd:PATH, or with the setting extraFolders." : "";
    return `${place.real} lies outside the working folder ${unbounded.root}.${wayOut}`;
  };
  return new Folder(cwd, userHome, refusal, added);
}

function refuseIfGone({ root }: Folder): void {
  if (!existsSync(root)) throw new ToolError(`The working folder ${root} no longer exists.`);
}

function refuseIfReadOnly(
  { tool, summary }: Pick<Action, "tool" | "summary">,
  { caller, readOnly }: WorkspaceUse,
): void {
  if (readOnly) throw new Declined(`This call may only read, and ${tool} is not read-only.`, `Refused: ${summary}`);
  if (isSwitchedOn(caller.env.HEARTH_READ_ONLY)) {
    throw new Declined(`HEARTH_READ_ONLY is set, and ${tool} is not read-only.`, `Refused: ${summary}`);
  }
}
