import type { BoardSession } from "../../display/board.ts";
import type { SessionInfo } from "../../sdk/index.ts";

/** The board's sessions and its cursor. A session keeps its place once it has been seen, and a newcomer goes last. */
export class Rows {
  sessions: BoardSession[] = [];
  /** By id, so that a row that goes never changes what a key acts on. */
  selected: string | undefined;

  get index(): number {
    return this.sessions.findIndex(({ sessionId }) => sessionId === this.selected);
  }

  get current(): BoardSession | undefined {
    return this.sessions[this.index];
  }

  /** `first` is where the cursor starts, if it is on no row yet. */
  take(sessions: BoardSession[], first: string | undefined): void {
    const { index } = this;
    const places = new Map(this.sessions.map(({ sessionId }, place) => [sessionId, place]));
    const placeOf = ({ sessionId }: SessionInfo): number => places.get(sessionId) ?? places.size;
    this.sessions = sessions.toSorted((a, b) => placeOf(a) - placeOf(b));
    if (this.current) return;
    const near = this.sessions[Math.max(0, index)] ?? this.sessions.at(-1);
    this.selected = (index === -1 && first) || near?.sessionId;
  }

  move(rows: number): void {
    this.selected = this.sessions[Math.max(0, this.index + rows)]?.sessionId ?? this.selected;
  }

  /** Goes round to the next session that fits. If no other does, the cursor stays. */
  moveOn(fits: (session: BoardSession) => boolean): void {
    const { sessions, index } = this;
    this.selected = [...sessions.slice(index + 1), ...sessions.slice(0, index)].find(fits)?.sessionId ?? this.selected;
  }
}

/** It rests in a worktree with changes, and no landing has been tried since its last turn. */
export function canLand({ worktree, state, landing, files }: BoardSession): boolean {
  return worktree?.state === "open" && state === "idle" && !landing?.step && !landing?.status && files !== 0;
}

export function hasFailedToLand({ landing, worktree }: SessionInfo): boolean {
  return worktree?.state === "open" && ["conflict", "checkFailed", "blocked"].includes(landing?.status ?? "");
}
