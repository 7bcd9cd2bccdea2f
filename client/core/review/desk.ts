import type { Review, ReviewFile, ReviewHunk } from "../../../protocol/content/review.ts";
import { messageOf } from "../../../protocol/errors.ts";
import type { Params } from "../../../protocol/methods/methods.ts";
import type { Client } from "../client.ts";

/** Where the cursor can rest: a hunk, or a file that has none. */
export interface Stop {
  file: ReviewFile;
  hunk?: ReviewHunk;
}

export interface Comment {
  path: string;
  line: number;
  text: string;
}

/** A review under way: the changes, the reader's place, and the comments that are not yet sent. It draws nothing. */
export class Desk {
  stops: Stop[];
  index: number;
  /** By `hunkId`. A comment outlives its hunk. */
  readonly comments = new Map<string, Comment>();
  /** The reverts made here, each with the name that `session/undo` has for it. */
  private readonly reverts: { hunkId: string | undefined; undoId: string | undefined }[] = [];

  constructor(
    private readonly client: Pick<Client, "call">,
    private readonly sessionId: string,
    public review: Review,
  ) {
    this.stops = stopsOf(review);
    this.index = Math.max(
      0,
      this.stops.findIndex(({ hunk }) => !hunk?.isKept),
    );
  }

  get stop(): Stop | undefined {
    return this.stops[this.index];
  }

  get canUndo(): boolean {
    return this.reverts.length > 0;
  }

  move(steps: number): void {
    this.index = Math.max(0, Math.min(this.index + steps, this.stops.length - 1));
  }

  moveFile(steps: number): void {
    const { files } = this.review;
    const next = this.stop && files[files.indexOf(this.stop.file) + steps];
    if (next) this.index = this.stops.findIndex(({ file }) => file === next);
  }

  /** Stays on the hunk if it is still there, and otherwise on the one that took its place. */
  async reload(wanted?: string): Promise<void> {
    this.review = await this.client.call("review/get", { sessionId: this.sessionId });
    const hunkId = wanted ?? this.stop?.hunk?.hunkId;
    this.stops = stopsOf(this.review);
    const found = this.stops.findIndex(({ hunk }) => hunk && hunk.hunkId === hunkId);
    this.move(found < 0 ? 0 : found - this.index);
  }

  /** The hunk under the cursor, for something to be done to it. */
  chosen(): Required<Stop> {
    const { file, hunk } = this.stop ?? {};
    if (this.review.source === "landed") throw new Error("These changes have landed, so they can only be read.");
    if (!file || !hunk) throw new Error("There is no hunk here.");
    return { file, hunk };
  }

  async keep(isKept: boolean): Promise<void> {
    await this.mark([this.chosen().hunk], isKept);
    if (isKept) this.move(1);
  }

  async mark(hunks: ReviewHunk[], isKept: boolean): Promise<void> {
    const hunkIds = hunks.map(({ hunkId }) => hunkId);
    await this.client.call("review/keep", { sessionId: this.sessionId, hunkIds, isKept });
    this.showMarks(hunkIds, isKept);
  }

  /** For marks that the daemon has already, such as another client's. */
  showMarks(hunkIds: string[], isKept: boolean): void {
    const marked = new Set(hunkIds);
    for (const { hunk } of this.stops) if (hunk && marked.has(hunk.hunkId)) hunk.isKept = isKept;
  }

  /** All or none, and one undo brings them all back. */
  async revert(hunks = [this.chosen().hunk]): Promise<void> {
    const hunkIds = hunks.map(({ hunkId }) => hunkId);
    await this.client.call("review/revert", { sessionId: this.sessionId, hunkIds });
    this.reverts.push({ hunkId: hunkIds[0], undoId: await this.nextUndo().catch(() => undefined) });
    await this.reload();
  }

  /** `session/undo` takes back whatever came last, so this refuses unless that is still the revert. */
  async undoRevert(): Promise<void> {
    const last = this.reverts.at(-1);
    if (!last) throw new Error("Nothing has been reverted here.");
    if ((await this.nextUndo()) !== last.undoId)
      throw new Error("The session has changed files since that revert. `hearth undo` goes back a step at a time.");
    await this.client.call("session/undo", { sessionId: this.sessionId });
    this.reverts.pop();
    await this.reload(last.hunkId);
  }

  /** An empty text removes the comment. */
  comment(text: string): void {
    const { file, hunk } = this.chosen();
    if (text) this.comments.set(hunk.hunkId, { path: file.path, line: hunk.newStart, text });
    else this.comments.delete(hunk.hunkId);
  }

  /** Comments whose hunks are gone cannot quote them, and follow as a prompt of their own. Any that fail are kept. */
  async send(settings: Params<"review/comment">["settings"]): Promise<void> {
    const { client, sessionId } = this;
    if (this.comments.size === 0) throw new Error("There are no comments to send. c writes one.");
    await this.reload();
    const present = new Set(this.stops.map(({ hunk }) => hunk?.hunkId));
    const comments = [...this.comments].flatMap(([hunkId, { text }]) => (present.has(hunkId) ? { hunkId, text } : []));
    if (comments.length > 0) await client.call("review/comment", { sessionId, id: newId(), comments, settings });
    for (const { hunkId } of comments) this.comments.delete(hunkId);
    if (this.comments.size === 0) return;
    const text = `Comments on changes of yours that have since been reverted or rewritten:\n${this.unsent()}`;
    await client
      .call("session/prompt", {
        sessionId,
        id: newId(),
        text,
        settings,
        delivery: "queue",
        unattended: "wait",
      })
      .catch((error) => {
        throw new Error(`The comments on hunks that are gone were not sent. ${messageOf(error)}`);
      });
    this.comments.clear();
  }

  unsent(): string {
    return [...this.comments.values()].map(({ path, line, text }) => `${path}:${line}: ${text}`).join("\n");
  }

  private async nextUndo(): Promise<string | undefined> {
    return (await this.client.call("session/undo", { sessionId: this.sessionId, dryRun: true })).turns[0];
  }
}

function stopsOf({ files }: Review): Stop[] {
  return files.flatMap((file): Stop[] =>
    file.hunks.length > 0 ? file.hunks.map((hunk) => ({ file, hunk })) : [{ file }],
  );
}

/** A page behind a tunnel with no TLS has no `randomUUID`. */
function newId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
