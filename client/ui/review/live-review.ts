import type { ReviewHunk } from "../../../protocol/content/review.ts";
import { messageOf } from "../../../protocol/errors.ts";
import type { SessionInfo } from "../../../protocol/methods/methods.ts";
import { plural } from "../../../protocol/text.ts";
import type { Client } from "../../core/client.ts";
import { PagedSession } from "../../core/paged-session.ts";
import { type Comment, Desk, type Stop } from "../../core/review/desk.ts";
import type { Change } from "../../core/view/view.ts";
import type { Host } from "../kit/index.ts";

/** After these, the files or the session's state may be different. */
const NEWS = /^(tool\.finished|review\.reverted|(session|turn|approval|agent|job|landing|worktree)\.\w+)$/;
const SETTLE_MS = 200;

/** A desk that follows its session, does one thing at a time, and has the host keep its comments. */
export class LiveReview {
  desk: Desk | undefined;
  info: SessionInfo | undefined;
  feed: PagedSession | undefined;
  /** Why the changes could not be read, the last time. */
  loadError: string | undefined;
  /** How the user's last act ended. */
  result: { text: string; isError?: boolean } | undefined;
  /** The hunk whose comment is being written. */
  editing: string | undefined;
  /** Rises whenever the focus should go to the cursor. */
  moves = 0;
  /** From a revert until the user dismisses the offer. The key works regardless. */
  offersUndo = false;
  isSending = false;
  private work: Promise<void> = Promise.resolve();
  private timer: ReturnType<typeof setTimeout> | undefined;
  private isClosed = false;

  constructor(
    private readonly client: Client,
    private readonly host: Host,
    readonly sessionId: string,
    readonly redraw: () => void,
  ) {}

  /** Requests that come before the reading starts share it. */
  refresh(delayMs = 0): void {
    this.timer ??= setTimeout(() => this.enqueue(() => this.read()), delayMs);
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
    this.feed?.close();
  }

  /** `step` moves the desk's cursor, and the focus follows. */
  go(step: () => void): void {
    step();
    this.moves++;
    this.redraw();
  }

  say(text: string, isError?: boolean): void {
    this.result = text ? { text, isError } : undefined;
    this.redraw();
  }

  dismiss(): void {
    this.offersUndo = false;
    this.say("");
  }

  /** The mark shows at once, though the daemon may be busy with a reading. A failure reads the truth again. */
  keep(hunks: ReviewHunk[], isKept: boolean): void {
    for (const hunk of hunks) hunk.isKept = isKept;
    this.redraw();
    this.act((desk) => desk.mark(hunks, isKept).then(() => ""));
  }

  revert(hunks: ReviewHunk[], path: string): void {
    this.say("Reverting…");
    this.act(async (desk) => {
      await desk.revert(hunks);
      this.offersUndo = true;
      if (!this.editing) this.moves++;
      return `Reverted ${plural(hunks.length, "hunk")} in ${path}.`;
    });
  }

  undo(): void {
    this.act(async (desk) => {
      await desk.undoRevert();
      if (!this.editing) this.moves++;
      return "The revert is undone.";
    });
  }

  edit(hunkId: string | undefined): void {
    this.editing = hunkId;
    this.redraw();
  }

  comment({ file, hunk }: Required<Stop>, text: string): void {
    if (!text.trim()) return this.dropComment(hunk.hunkId);
    this.desk?.comments.set(hunk.hunkId, { path: file.path, line: hunk.newStart, text });
    this.saveComments();
  }

  dropComment(hunkId: string): void {
    this.desk?.comments.delete(hunkId);
    this.saveComments();
  }

  send(): void {
    if (this.isSending) return;
    this.isSending = true;
    this.edit(undefined);
    this.act(async (desk) => {
      const count = desk.comments.size;
      await desk.send(undefined).finally(() => {
        this.isSending = false;
        this.saveComments();
      });
      return `Sent ${plural(count, "comment")} to the agent.`;
    });
  }

  /** `task` resolves to what the user is told. */
  act(task: (desk: Desk, client: Client) => Promise<string>): void {
    this.enqueue(async () => {
      try {
        if (this.desk) this.say(await task(this.desk, this.client));
      } catch (error) {
        this.say(messageOf(error), true);
        this.refresh();
      }
    });
  }

  private enqueue(task: () => Promise<void> | void): void {
    this.work = this.work.then(task).then(this.redraw);
  }

  private async read(): Promise<void> {
    this.timer = undefined;
    if (this.isClosed) return;
    try {
      // Following comes first, so that no change falls between the reading and the subscription.
      this.feed ??= await PagedSession.open(this.client, this.sessionId, {
        onChange: (change) => this.take(change),
        onError: (error) => {
          [this.feed, this.loadError] = [undefined, error.message];
          this.redraw();
        },
      });
      if (this.isClosed) return this.close();
      const { sessionId } = this.feed;
      const info = await this.client.call("session/get", { sessionId });
      if (this.desk) await this.desk.reload();
      else {
        this.desk = new Desk(this.client, sessionId, await this.client.call("review/get", { sessionId }));
        for (const [hunkId, comment] of parseComments(this.host.loadDraft(this.draftKey)))
          this.desk.comments.set(hunkId, comment);
      }
      [this.info, this.loadError] = [info, undefined];
    } catch (error) {
      this.loadError = messageOf(error);
    }
  }

  private take(change: Change): void {
    if (change.type === "review.marked") this.enqueue(() => this.desk?.showMarks(change.hunkIds, change.isKept));
    else if (NEWS.test(change.type)) this.refresh(SETTLE_MS);
    const isOutput = change.type === "delta" && change.kind === "output";
    if (change.type === "landing.ended" || (this.feed?.view.landing && (isOutput || change.type !== "delta")))
      this.redraw();
  }

  private get draftKey(): string {
    return `review:${this.sessionId}`;
  }

  private saveComments(): void {
    const comments = [...(this.desk?.comments ?? [])];
    this.host.saveDraft(this.draftKey, comments.length > 0 ? JSON.stringify(comments) : "");
    this.redraw();
  }
}

function parseComments(draft: string): [string, Comment][] {
  try {
    return (JSON.parse(draft) as [string, Comment][]).filter(([, { path, text }]) => path.length + text.length > 0);
  } catch {
    return [];
  }
}
