import { basename, resolve } from "node:path";
import * as vscode from "vscode";
import type { ReviewFile, ReviewHunk } from "../../../../protocol/content/review.ts";
import type { SessionInfo } from "../../../../protocol/methods/methods.ts";
import { Desk, type Stop } from "../../../core/review/desk.ts";
import { printableLine } from "../../../display/printable.ts";
import type { Buffers } from "./buffers.ts";
import type { Daemon } from "./daemon.ts";
import { activeTab, DiffTexts, lineRange } from "./diff-texts.ts";
import { ReviewTree } from "./review-tree.ts";
import { readSides } from "./sides.ts";

/** A session's changes by hunk, in a tree and in the diff editor. A `target` is a row of the tree, or else the cursor. */
export class Reviewer implements vscode.Disposable {
  readonly texts = new DiffTexts("hearth-review");
  private readonly tree = new ReviewTree();
  private readonly keptMark = vscode.window.createTextEditorDecorationType({
    after: { contentText: "✓ Kept", margin: "0 0 0 2em", color: new vscode.ThemeColor("editorCodeLens.foreground") },
  });
  private current: { desk: Desk; sessionId: string; seq: number } | undefined;
  /** The files that have been opened, by the address of their right-hand text. */
  private readonly opened = new Map<string, { file: ReviewFile; starts: number[] }>();

  constructor(
    private readonly daemon: Daemon,
    private readonly buffers: Buffers,
  ) {}

  async begin(sessionId: string): Promise<void> {
    const { seq } = await this.daemon.call("session/get", { sessionId });
    const review = await this.daemon.call("review/get", { sessionId });
    if (review.files.length === 0)
      return void vscode.window.showInformationMessage(
        ["This session has changed no file.", ...review.notes].join(" "),
      );
    await this.buffers.serve(sessionId);
    await this.end();
    this.current = { desk: new Desk(this.daemon, sessionId, review), sessionId, seq };
    await vscode.commands.executeCommand("setContext", "hearth.reviewing", true);
    await this.redraw();
    await this.show();
  }

  async end(): Promise<void> {
    this.current = undefined;
    this.opened.clear();
    await vscode.commands.executeCommand("setContext", "hearth.reviewing", false);
    await this.texts.close(() => true);
  }

  /** Reads the changes again once the session has moved on and come to rest. */
  async follow(sessions: SessionInfo[]): Promise<void> {
    const { current } = this;
    const session = sessions.find(({ sessionId }) => sessionId === current?.sessionId);
    if (!current || !session || session.seq <= current.seq || session.state === "running") return;
    current.seq = session.seq;
    await this.refresh();
  }

  async refresh(): Promise<void> {
    await this.desk.reload();
    await this.redraw();
  }

  /** Opens a hunk, or the one that the desk is on. */
  async show(target?: unknown): Promise<void> {
    if (target) this.aim(target);
    const { stop } = this.desk;
    if (!stop) return;
    const { file, hunk } = stop;
    if (!hunk) return void vscode.window.showInformationMessage(printableLine(`${file.path}: ${file.note}`));
    const { uris, starts } = await this.load(file);
    const options = { selection: lineRange(starts[file.hunks.indexOf(hunk)]) };
    await vscode.commands.executeCommand(
      "vscode.diff",
      ...uris,
      `${printableLine(basename(file.path))} (changes)`,
      options,
    );
    this.decorate();
  }

  async move(steps: number): Promise<void> {
    this.aim();
    this.desk.move(steps);
    await this.show();
  }

  /** Keeping what is kept takes the mark off. */
  async keep(target: unknown): Promise<void> {
    const hunks = this.aim(target);
    const isKept = !hunks.every((hunk) => hunk.isKept);
    this.desk.chosen();
    await this.desk.mark(hunks, isKept);
    if (isKept) this.desk.move(hunks.length);
    await this.redraw();
    await this.show();
  }

  async revert(target: unknown): Promise<void> {
    const hunks = this.aim(target);
    this.desk.chosen();
    await this.desk.revert(hunks);
    await this.redraw();
    await this.show();
  }

  async undoRevert(): Promise<void> {
    await this.desk.undoRevert();
    await this.redraw();
    await this.show();
  }

  async comment(target: unknown): Promise<void> {
    this.aim(target);
    const { desk } = this;
    const { file, hunk } = desk.chosen();
    const value = desk.comments.get(hunk.hunkId)?.text;
    const text = await vscode.window.showInputBox({ prompt: "What should Hearth change here?", value });
    if (!text?.trim()) return;
    // The desk may have moved while the box was open.
    desk.comments.set(hunk.hunkId, { path: file.path, line: hunk.newStart, text });
    await desk.send(undefined);
  }

  decorate(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const shown = this.opened.get(editor.document.uri.toString());
      const kept = shown?.starts.filter((_, index) => shown.file.hunks[index]?.isKept);
      const ends = kept?.map((line) => new vscode.Range(line, Number.MAX_SAFE_INTEGER, line, Number.MAX_SAFE_INTEGER));
      if (ends) editor.setDecorations(this.keptMark, ends);
    }
  }

  dispose(): void {
    this.tree.dispose();
    this.keptMark.dispose();
  }

  private get desk(): Desk {
    if (!this.current) throw new Error("No review is open. Begin one with “Hearth: Review Changes”.");
    return this.current.desk;
  }

  /** Moves the desk to a target, and gives its hunks. A row that has gone stale is refused, never taken for another. */
  private aim(target?: unknown): ReviewHunk[] {
    const { desk } = this;
    const { file, hunk } = (isStop(target) ? target : (this.atCursor() ?? desk.stop)) ?? {};
    const index = desk.stops.findIndex(
      (stop) => stop.file.path === file?.path && (!hunk || stop.hunk?.hunkId === hunk.hunkId),
    );
    const stop = desk.stops[index];
    if (!stop) throw new Error("That hunk is no longer among the changes.");
    desk.index = index;
    return hunk && stop.hunk ? [stop.hunk] : stop.file.hunks;
  }

  /** The hunk whose first change is nearest above the cursor, counting the lines that lead up to it. */
  private atCursor(): Stop | undefined {
    const address = this.texts.shownIn(activeTab())?.toString();
    const shown = this.opened.get(address ?? "");
    const { activeTextEditor: editor } = vscode.window;
    if (!shown || editor?.document.uri.scheme !== this.texts.scheme) return undefined;
    const isLeft = editor.document.uri.toString() !== address;
    const { file, starts } = shown;
    const index = file.hunks.findLastIndex(({ lines, oldStart, newStart }, each) => {
      const top = (starts[each] ?? 0) - lines.findIndex((line) => !line.startsWith(" "));
      return top + (isLeft ? oldStart - newStart : 0) <= editor.selection.active.line;
    });
    return { file, hunk: file.hunks[Math.max(0, index)] };
  }

  private async load(file: ReviewFile): Promise<{ uris: vscode.Uri[]; starts: number[] }> {
    const path = resolve(this.desk.review.cwd, file.path);
    const sides = await readSides(path, file.hunks, "after");
    const uris = await this.texts.set("review", path, sides);
    this.opened.set(uris[1].toString(), { file, starts: sides.starts });
    return { uris, starts: sides.starts };
  }

  private async redraw(): Promise<void> {
    const { review, canUndo } = this.desk;
    this.tree.draw(review);
    await vscode.commands.executeCommand("setContext", "hearth.canUndoRevert", canUndo);
    for (const [address, shown] of [...this.opened]) {
      const file = review.files.find(({ path }) => path === shown.file.path);
      if (file) await this.load(file);
      else {
        this.opened.delete(address);
        await this.texts.close((uri) => uri.with({ fragment: "after" }).toString() === address);
      }
    }
    this.decorate();
  }
}

function isStop(target: unknown): target is Stop {
  return typeof target === "object" && target !== null && "file" in target;
}
