import type { BoardSession } from "../../display/board.ts";
import { shortId } from "../../display/format.ts";
import type { Approval, Decision, Hearth } from "../../sdk/index.ts";
import type { Readings } from "./readings.ts";
import { canLand } from "./rows.ts";

/** Starts a detached task in a new worktree. The notes are for the user. */
export type StartTask = (hearth: Hearth, task: string) => Promise<{ sessionId: string; notes: string[] }>;

/** What the board's keys ask of the daemon. The cursor moves on at once, since the next key may not wait. */
export class Actions {
  /** The last reading may still list these. */
  private readonly answered = new Set<string>();
  /** Sessions whose landing has been asked for, though no reading may show it yet. */
  private readonly sent = new Map<string, number>();

  constructor(
    private readonly hearth: Hearth,
    private readonly readings: Readings,
  ) {}

  async answer({ approvalId }: Approval, decision: Decision): Promise<void> {
    const { readings } = this;
    this.answered.add(approvalId);
    const others = readings.approvals.filter((approval) => !this.answered.has(approval.approvalId));
    const waits = (id: string | undefined): boolean => others.some(({ sessionId }) => sessionId === id);
    if (!waits(readings.rows.selected)) readings.rows.moveOn(({ sessionId }) => waits(sessionId));
    await this.hearth.call("approval/answer", { approvalId, decision }).catch((error: unknown) => {
      this.answered.delete(approvalId);
      throw error;
    });
  }

  async land(session: BoardSession, fix?: true): Promise<void> {
    const { sessionId, seq, state, worktree } = session;
    // Of the attempts at one task, only one is meant to land.
    const isRival = (other: BoardSession): boolean =>
      worktree?.groupId !== undefined && other.worktree?.groupId === worktree.groupId;
    if (state === "idle" && worktree?.state === "open") {
      this.sent.set(sessionId, seq);
      this.readings.rows.moveOn(
        (next) => canLand(next) && this.sent.get(next.sessionId) !== next.seq && !isRival(next),
      );
    }
    await this.hearth.call("worktree/land", { sessionId, fix });
    await this.hearth.markSeen(sessionId);
  }

  /** Resolves to what the user should know, which includes the way back. */
  async discard(session: BoardSession): Promise<string> {
    const { sessionId } = session;
    const { branch, notes } = await this.hearth.call("worktree/discard", { sessionId });
    await this.hearth.markSeen(sessionId);
    return [`Discarded ${branch}.`, ...notes, wayBack(session)].join(" ");
  }
}

export function wayBack({ sessionId }: BoardSession): string {
  return `To bring it back: hearth discard --restore ${shortId(sessionId)}`;
}
