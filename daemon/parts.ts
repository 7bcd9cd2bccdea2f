import { join } from "node:path";
import type { Logger } from "pino";
import type { Env } from "../protocol/environment.ts";
import type { Address } from "../protocol/wire/address.ts";
import { statePaths } from "../protocol/wire/address.ts";
import { Writer } from "../tools/changes/writer.ts";
import type { Job } from "../tools/shell/job.ts";
import { Approvals } from "./approvals/approvals.ts";
import { LazyAlerts } from "./automation/alerts/lazy-alerts.ts";
import { LazyWatches } from "./automation/lazy-watches.ts";
import { Editors } from "./clients/editors.ts";
import { ToolServers } from "./clients/tool-servers.ts";
import { Config } from "./config/config.ts";
import { McpServers } from "./extensions/mcp/servers.ts";
import { LazyLandings } from "./landing/lazy-landings.ts";
import { DAEMON_NAME } from "./log/caller.ts";
import { EventLog } from "./log/event-log.ts";
import type { Background } from "./processes/background.ts";
import { Shells } from "./processes/shells.ts";
import { SupervisedPool } from "./processes/supervised-pool.ts";
import { keepYoungHeapSmall } from "./processes/young-heap.ts";
import type { Daemon } from "./server/requests/handler.ts";
import { Turns } from "./sessions/turns.ts";
import { openStore } from "./store/store.ts";
import { Subscriptions } from "./streaming/subscriptions.ts";
import type { TurnServices } from "./turn/services.ts";
import { Captures } from "./undo/capture.ts";
import { Notifiers } from "./workspaces/notifiers.ts";
import type { WorkspaceParts } from "./workspaces/workspace.ts";
import { openWorkspace } from "./workspaces/workspace.ts";

/** Makes the daemon's long-lived parts, each from the few that it uses. */
export function createParts(
  address: Address,
  env: Env,
  logger: Logger,
  background: Background,
): Omit<Daemon, "control"> {
  keepYoungHeapSmall();
  const { home } = address;
  const store = openStore(statePaths(home).database, join(import.meta.dirname, "..", "migrations"));
  const config = new Config(home);
  const subscriptions = new Subscriptions(store.events);
  const log = new EventLog(store, subscriptions);
  const ledger = store.processes.ledger({});

  const writer = new Writer();
  const editors = new Editors();
  const mcpServers = background.add(new McpServers(ledger, statePaths(home).mcpTokens));
  const workspaceParts: WorkspaceParts = {
    address,
    store,
    config,
    subscriptions,
    writer,
    editors,
    mcpServers,
    captures: new Captures(store.journal, home, logger),
    notifiers: background.add(new Notifiers(ledger, logger)),
    languageServers: background.add(
      new SupervisedPool(ledger, async (pipes) => {
        const { LanguageServer } = await import("../tools/language/language-server.ts");
        return new LanguageServer(pipes);
      }),
    ),
    validatorProcesses: background.add(
      new SupervisedPool(ledger, async (pipes) => {
        const { ValidatorProcess } = await import("../tools/checks/validator-process.ts");
        return new ValidatorProcess(pipes);
      }),
    ),
  };

  const onJobEnded = (sessionId: string, { id, command, status, ending }: Job): void => {
    background.changed();
    if (!ending || ending.details?.ending === "cancelled") return;
    const ended = { type: "job.ended", job: id, command, status, ok: ending.ok } as const;
    store
      .whenWritable()
      .then(() => log.append(sessionId, DAEMON_NAME, ended))
      .catch((error: unknown) => logger.warn({ err: error }, "cannot log the end of a job"));
  };
  // A turn can set a watch, and a watch starts turns.
  const watches: LazyWatches = background.add(new LazyWatches(() => parts, background.changed));
  const services: TurnServices = {
    watches,
    store,
    config,
    log,
    subscriptions,
    mcpServers,
    logger,
    approvals: new Approvals(store, log),
    workspaces: { open: (use) => openWorkspace(workspaceParts, use) },
    shells: background.add(new Shells(store.processes, onJobEnded)),
    toolServers: new ToolServers(),
  };
  const parts = { ...services, watches, writer, editors, turns: background.add(new Turns(services)) };
  background.add(new LazyAlerts(parts, { address, env }, background.changed));
  return { ...parts, landings: background.add(new LazyLandings(parts, env, background.changed)) };
}
