import { EventEmitter } from "node:events";

/** An owner of processes or timers that outlast a call. */
export interface BackgroundOwner {
  /** While true, the daemon does not exit for being idle. The owner calls `changed` when that may have ended. */
  readonly keepsAlive?: boolean;
  close?(): Promise<void>;
}

/** The one list of what runs in the background. It says whether the daemon must stay, and ends all of it. */
export class Background extends EventEmitter<{ change: [] }> {
  private readonly owners: BackgroundOwner[] = [];

  add<Owner extends BackgroundOwner>(owner: Owner): Owner {
    this.owners.push(owner);
    return owner;
  }

  readonly changed = (): void => void this.emit("change");

  get keepsAlive(): boolean {
    return this.owners.some(({ keepsAlive }) => keepsAlive);
  }

  async close(): Promise<void> {
    await Promise.all(this.owners.map((owner) => owner.close?.()));
  }
}
