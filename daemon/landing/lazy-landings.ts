import type { Env } from "../../protocol/environment.ts";
import type { BackgroundOwner } from "../processes/background.ts";
import type { LandingQueue } from "./queue.ts";
import type { LandingServices } from "./services.ts";

/** Loads the landings' code once there is a landing, or a worktree that a crash left unsettled. */
export class LazyLandings implements BackgroundOwner {
  private loading: Promise<LandingQueue> | undefined;

  constructor(
    private readonly services: LandingServices,
    private readonly env: Env,
    private readonly onChange: () => void,
  ) {}

  load(): Promise<LandingQueue> {
    this.loading ??= import("./queue.ts").then(({ LandingQueue }) => new LandingQueue(this.services, this.onChange));
    return this.loading;
  }

  async takeUp(): Promise<void> {
    const { landings, worktrees } = this.services.store;
    // Read before any client is served, since a worktree that is being made now looks the same.
    const unsettled = worktrees.unsettled();
    if (unsettled.length + landings.underWay().length > 0) (await this.load()).takeUp(unsettled, this.env);
  }

  get keepsAlive(): boolean {
    return this.loading !== undefined && this.services.store.landings.underWay().length > 0;
  }

  async close(): Promise<void> {
    await (await this.loading)?.close();
  }
}
