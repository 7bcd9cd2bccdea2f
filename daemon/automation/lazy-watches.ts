import type { BackgroundOwner } from "../processes/background.ts";
import type { FiringServices } from "./firing.ts";
import type { Watches } from "./watches.ts";

/** Loads the watches' code once there is a watch. */
export class LazyWatches implements BackgroundOwner {
  private loading: Promise<Watches> | undefined;

  constructor(
    private readonly services: () => FiringServices,
    private readonly onChange: () => void,
  ) {}

  load(): Promise<Watches> {
    this.loading ??= import("./watches.ts").then(({ Watches }) => new Watches(this.services(), this.onChange));
    return this.loading;
  }

  async takeUp(): Promise<void> {
    if (this.services().store.watches.count() > 0) await this.load();
  }

  get keepsAlive(): boolean {
    const { watches, lasting } = this.services().store;
    return this.loading !== undefined && watches.count() > 0 && lasting.pausedSince() === undefined;
  }

  async close(): Promise<void> {
    await (await this.loading)?.close();
  }
}
