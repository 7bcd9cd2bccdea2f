import type { Logger } from "pino";
import type { WatchInfo, WatchOrder } from "../../protocol/content/watch.ts";
import type { EventOf } from "../../protocol/events/events.ts";
import type { Mode } from "../../protocol/settings/permissions.ts";
import type { SessionSettings } from "../../protocol/settings/settings.ts";
import type { Approvals } from "../approvals/approvals.ts";
import type { ToolServers } from "../clients/tool-servers.ts";
import type { Config } from "../config/config.ts";
import type { HookHolder } from "../extensions/hooks/hooks.ts";
import type { McpServers } from "../extensions/mcp/servers.ts";
import type { Caller } from "../log/caller.ts";
import type { EventLog } from "../log/event-log.ts";
import type { Turn } from "../log/turn.ts";
import type { Shells } from "../processes/shells.ts";
import type { Session } from "../store/sessions.ts";
import type { Store } from "../store/store.ts";
import type { Watch } from "../store/watches.ts";
import type { Subscriptions } from "../streaming/subscriptions.ts";
import type { Scheduler } from "../subagents/scheduler.ts";
import type { Workspaces } from "../workspaces/workspace.ts";

/** The daemon's long-lived parts that a turn works with. Each part of the turn picks the few that it uses. */
export interface TurnServices {
  store: Store;
  config: Config;
  log: EventLog;
  subscriptions: Subscriptions;
  approvals: Approvals;
  workspaces: Workspaces;
  shells: Shells;
  toolServers: ToolServers;
  mcpServers: McpServers;
  watches: { load(): Promise<WatchKeeper> };
  logger: Logger;
}

/** Whose rights a watch keeps. `mode` is that of a turn under way. */
export interface WatchSetter {
  caller: Caller;
  settings?: SessionSettings;
  mode?: Mode;
  isModel?: boolean;
}

export type WatchEnd = Pick<EventOf<"watch.ended">, "cause" | "reason">;

export interface WatchKeeper {
  add(session: Session, order: WatchOrder, setter: WatchSetter): Promise<WatchInfo>;
  end(watch: Watch, by: string, end: WatchEnd): void;
}

/** A turn, with its ties to whatever runs the turns of all sessions. */
export interface ScheduledTurn extends Turn {
  scheduler: Scheduler;
  /** One object for a lead turn and its sub-agents. */
  family: HookHolder;
  /** Called each time the turn starts to wait for a person. */
  onWaiting(): void;
}
