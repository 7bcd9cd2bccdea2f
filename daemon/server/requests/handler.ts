import type { Method, Result, ValidParams } from "../../../protocol/methods/methods.ts";
import type { Writer } from "../../../tools/changes/writer.ts";
import type { LazyWatches } from "../../automation/lazy-watches.ts";
import type { Editors } from "../../clients/editors.ts";
import type { LazyLandings } from "../../landing/lazy-landings.ts";
import type { Turns } from "../../sessions/turns.ts";
import type { TurnServices } from "../../turn/services.ts";
import type { Connection } from "../connection/connection.ts";

export interface DaemonControl {
  readonly token: string;
  status(): Result<"daemon/status">;
  /** Returns whether the daemon is now stopping. */
  stop(when: ValidParams<"daemon/stop">["when"]): boolean;
  /** Counts work outside any turn as a running turn counts: the daemon is not idle, and a drain waits for it. */
  busyWith<Outcome>(work: Promise<Outcome>): Promise<Outcome>;
}

/** The daemon's long-lived parts, as handlers get them. */
export interface Daemon extends TurnServices {
  writer: Writer;
  editors: Editors;
  turns: Turns;
  watches: LazyWatches;
  landings: LazyLandings;
  control: DaemonControl;
}

export type Handler<M extends Method> = (
  params: ValidParams<M>,
  connection: Connection,
  daemon: Daemon,
) => Result<M> | Promise<Result<M>>;

export type Handlers = { [M in Method]: Handler<M> };
