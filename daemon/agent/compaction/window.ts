import { TurnStopped } from "../../log/ending.ts";
import type { ModelRequest } from "../../providers/common/provider.ts";
import { ModelError, type Reply } from "../../providers/common/provider.ts";
import { growHistory } from "../history/growing.ts";
import { RESTARTS } from "../history/history.ts";
import type { ModelContext } from "../model/ask.ts";
import { compact, doesNotFit, usedBy } from "./compact.ts";
import { pruneIfItPays, pruneToFree } from "./prune.ts";

/** Some servers refuse a request whose `maxTokens` passes the window, so a reply is offered most of what is left. */
const REPLY_SHARE = 0.9;
/** Stubs put off a summary only if they bring the request down to this share of `compactAt`. */
const PRUNED_SHARE = 0.75;

/** Keeps the requests of one turn within the model's window. */
export class Window {
  /** How many requests in a row have run out of room, and the server's words for the last. */
  private timesFull = 0;
  private overflow: ModelError | undefined;

  constructor(private readonly turn: ModelContext) {}

  /** Compacts if the last request ran out of room. Stops the turn if that has been tried, or is not possible. */
  async makeRoom(): Promise<void> {
    if (this.timesFull === 0) return;
    if (this.timesFull > 1 || !(await compact(this.turn, "overflow"))) throw doesNotFit(this.turn, this.overflow);
  }

  /** In tokens. Old results give way first if that pays, and a summary is made if they cannot keep to `compactAt`. */
  async roomForReply(): Promise<number> {
    const { turn } = this;
    const { contextWindow: window = Infinity, settings } = turn;
    await growHistory(turn.transcript, turn.binding);
    const limit = window * settings.compactAt;
    let used = usedBy(turn);
    const hasShrunk =
      used > limit
        ? (await pruneToFree(turn, used - limit * PRUNED_SHARE)) || (await compact(turn, "limit"))
        : await pruneIfItPays(turn);
    if (hasShrunk) {
      await growHistory(turn.transcript, turn.binding);
      used = usedBy(turn);
    }
    if (used >= window) throw doesNotFit(turn);
    return Math.ceil((window - used) * REPLY_SHARE);
  }

  /** A reply that was cut at a limit which the window had lowered has run out of room. */
  accepted(reply: Reply, request: ModelRequest): Reply {
    const wasLowered = request.settings.maxTokens < this.turn.settings.maxTokens;
    const stop = reply.stop === "length" && wasLowered ? "context" : reply.stop;
    this.timesFull = stop === "context" ? this.timesFull + 1 : 0;
    this.overflow = undefined;
    return { ...reply, stop };
  }

  /** Throws the error on, unless a smaller request may pass. */
  async refused(error: unknown): Promise<undefined> {
    if (!(error instanceof ModelError)) throw error;
    if (error.kind === "overflow") {
      this.timesFull++;
      this.overflow = error;
    } else if (error.kind !== "invalid" || !(await this.compactOnSuspicion())) throw error;
  }

  /**
   * Servers word an overflow in many ways, so any refusal of a request that has grown since the last accepted request
   * may be an overflow. A compacted request has not grown, so this is tried once.
   */
  private async compactOnSuspicion(): Promise<boolean> {
    const last = this.turn.transcript.lastOf("assistant.message", ...RESTARTS);
    if (last?.type !== "assistant.message") return false;
    return compact(this.turn, "overflow", { isGuess: true }).catch((error: unknown) => {
      // With the summary refused too, size is not the cause, and the first error says more.
      if (error instanceof TurnStopped) return false;
      throw error;
    });
  }
}
