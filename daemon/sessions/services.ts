import type { Logger } from "pino";
import type { Address } from "../../protocol/wire/address.ts";
import type { Writer } from "../../tools/changes/writer.ts";
import type { ValidatorProcess } from "../../tools/checks/validator-process.ts";
import type { LanguageServer } from "../../tools/language/language-server.ts";
import type { Approvals } from "../approvals/approvals.ts";
import type { Editors } from "../clients/editors.ts";
import type { ToolServers } from "../clients/tool-servers.ts";
import type { Config } from "../config/config.ts";
import type { McpServers } from "../extensions/mcp/servers.ts";
import type { EventLog } from "../log/event-log.ts";
import type { Shells } from "../processes/shells.ts";
import type { SupervisedPool } from "../processes/supervised-pool.ts";
import type { Store } from "../store/store.ts";
import type { Subscriptions } from "../streaming/subscriptions.ts";
import type { Captures } from "../undo/capture.ts";
import type { Notifiers } from "../workspaces/notifiers.ts";

/** The daemon's long-lived parts that every turn works with. */
export interface Services {
  address: Address;
  store: Store;
  log: EventLog;
  subscriptions: Subscriptions;
  approvals: Approvals;
  config: Config;
  writer: Writer;
  captures: Captures;
  editors: Editors;
  toolServers: ToolServers;
  notifiers: Notifiers;
  shells: Shells;
  mcpServers: McpServers;
  languageServers: SupervisedPool<LanguageServer>;
  validatorProcesses: SupervisedPool<ValidatorProcess>;
  logger: Logger;
}
