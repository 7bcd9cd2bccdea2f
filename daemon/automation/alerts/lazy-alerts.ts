import type { Env } from "../../../protocol/environment.ts";
import type { Address } from "../../../protocol/wire/address.ts";
import type { BackgroundOwner } from "../../processes/background.ts";
import type { Turns } from "../../sessions/turns.ts";
import type { TurnServices } from "../../turn/services.ts";
import type { Alerts } from "./alerts.ts";
import { type AlertEvent, isAlerting } from "./cause.ts";

type Parts = Pick<TurnServices, "store" | "config" | "log" | "logger" | "subscriptions"> & { turns: Turns };

/** Hears each new event, and loads the alerts' code for the first that calls for one. Stored events never ring again. */
export class LazyAlerts implements BackgroundOwner {
  private loading: Promise<Alerts> | undefined;
  private readonly pending = new Set<Promise<void>>();
  private readonly closing = new AbortController();

  constructor(
    private readonly parts: Parts,
    private readonly daemon: { address: Address; env: Env },
    private readonly onChange: () => void,
  ) {
    parts.log.onAppended((event) => {
      try {
        if (isAlerting(parts, event)) this.raise(event);
      } catch (error) {
        this.warn(error);
      }
    });
  }

  get keepsAlive(): boolean {
    return this.pending.size > 0;
  }

  /** Sends what is still to be sent. */
  async close(): Promise<void> {
    this.closing.abort();
    while (this.pending.size > 0) await Promise.all(this.pending);
  }

  private raise(event: AlertEvent): void {
    const { turns, store } = this.parts;
    const turnId = "turnId" in event ? event.turnId : "";
    const caller = turns.callers.of(turnId) ?? store.lasting.get(event.sessionId, turnId)?.caller;
    // An agent's environment could send the webhook through a proxy of its own.
    const env = caller?.role === "user" ? caller.env : this.daemon.env;
    const services = { ...this.parts, address: this.daemon.address };
    this.loading ??= import("./alerts.ts").then(({ Alerts }) => new Alerts(services, this.closing.signal));
    const sending: Promise<void> = this.loading
      .then((alerts) => alerts.raise(event, env))
      .catch((error: unknown) => this.warn(error))
      .finally(() => {
        this.pending.delete(sending);
        this.onChange();
      });
    this.pending.add(sending);
    this.onChange();
  }

  private warn(error: unknown): void {
    this.parts.logger.warn({ err: error }, "cannot raise an alert");
  }
}
