import type { WorkSummary } from "../../../protocol/content/review.ts";
import { BoardReader } from "../../display/board.ts";
import { fetchSummaries, liveIds, withSummaries } from "../../display/work.ts";
import type { Approval, Hearth, SessionInfo } from "../../sdk/index.ts";
import { hasFailedToLand, Rows } from "./rows.ts";

const SUMMARIES_KEPT_MS = 2000;

/** What the board knows of the daemon's sessions. */
export class Readings {
  readonly rows = new Rows();
  approvals: Approval[] = [];
  pausedSince: number | undefined;
  private readonly reader: BoardReader;
  private summaries: WorkSummary[] = [];
  private isSummarising = false;
  /** When they were last asked for, and what the sessions were doing then. */
  private asked = { at: 0, states: "" };
  /** The `seq` at which each session last wanted attention. What the first reading finds is no news. */
  private noticed: Map<string, number> | undefined;
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly hearth: Hearth,
    private readonly onError: (error: unknown) => void,
  ) {
    this.reader = new BoardReader(hearth);
  }

  /** Resolves to whether there is news. Readings take turns, so that an old one never replaces a newer. */
  read(): Promise<boolean> {
    const reading = this.last.then(() => this.fetch());
    this.last = reading.catch(() => {});
    return reading;
  }

  private async fetch(): Promise<boolean> {
    const [{ sessions, pausedSince }, { approvals }] = await Promise.all([
      this.reader.read(),
      this.hearth.call("approval/list", {}),
    ]);
    const isAsked = approvals.some(({ approvalId }) => !this.approvals.some((old) => old.approvalId === approvalId));
    Object.assign(this, { pausedSince, approvals });
    const states = sessions
      .map(({ sessionId, state }) => sessionId + state)
      .sort()
      .join();
    const hasChanged = states !== this.asked.states;
    // A turn that has just ended must not pass for one that changed nothing.
    if (hasChanged) this.summaries = this.summaries.filter(({ files }) => files !== 0);
    this.rows.take(withSummaries(sessions, this.summaries), approvals[0]?.sessionId);
    if (!this.isSummarising && (hasChanged || Date.now() - this.asked.at > SUMMARIES_KEPT_MS))
      void this.summarise(sessions, states);
    return this.takeNews(sessions) || isAsked;
  }

  /** No reading waits for this, since git may be slow. The next one shows what it found. */
  private async summarise(sessions: SessionInfo[], states: string): Promise<void> {
    this.isSummarising = true;
    this.summaries = await fetchSummaries(this.hearth, liveIds(sessions)).catch((error) => {
      this.onError(error);
      return [];
    });
    this.asked = { at: Date.now(), states };
    this.isSummarising = false;
  }

  private takeNews(sessions: SessionInfo[]): boolean {
    const isFirst = !this.noticed;
    const noticed = this.noticed ?? new Map<string, number>();
    const news = sessions.filter(wantsAttention).filter(({ sessionId, seq }) => seq > (noticed.get(sessionId) ?? 0));
    for (const { sessionId, seq } of news) noticed.set(sessionId, seq);
    this.noticed = noticed;
    return !isFirst && news.length > 0;
  }
}

/** The session is done, has given up, has failed to land, or cannot go on without a client. */
function wantsAttention(session: SessionInfo): boolean {
  const { state, outcome, rest, landing } = session;
  if (state !== "idle") return rest?.needsClient === true;
  return !landing?.step && (outcome !== undefined || hasFailedToLand(session));
}
