import { basename, resolve } from "node:path";
import * as vscode from "vscode";
import { isError } from "../../../../protocol/errors.ts";
import type { Approval } from "../../../../protocol/methods/methods.ts";
import { parseDiff } from "../../../core/diff/parse.ts";
import { wholeDiff } from "../../../core/whole-diff.ts";
import { printableLine, visible } from "../../../display/printable.ts";
import type { Daemon } from "./daemon.ts";
import { activeTab, closeTabs, DiffTexts, lineRange } from "./diff-texts.ts";
import { readSides, remarksOf } from "./sides.ts";

/** After an answer the next edit waits this long, so that the second half of a double click cannot accept it. */
const PAUSE_MS = 600;
/** An editor of several files tells an extension only its label, so the label carries the approval's id. */
const SEVERAL = /^Proposed edit (\w+)/;

/** Edits that wait for an answer, in the editor's own diff view. */
export class Edits {
  readonly texts = new DiffTexts("hearth-edit");
  /** By `approvalId`, for each edit that has been opened: what it would do that its diff view does not show. */
  private readonly unseen = new Map<string, string[]>();
  private readonly offered = new Set<string>();
  private answeredAt = 0;

  constructor(private readonly daemon: Daemon) {}

  /** Closes what has been answered anywhere, and opens the next edit of `sessionId`, once. */
  async follow(approvals: Approval[], sessionId: string | undefined): Promise<void> {
    const open = new Set(approvals.map(({ approvalId }) => approvalId));
    // A tab that a reload brought back has lost its texts.
    await this.close((approvalId) => !open.has(approvalId) || !this.unseen.has(approvalId));
    for (const approvalId of this.offered) if (!open.has(approvalId)) this.offered.delete(approvalId);
    const next = approvals.find((approval) => approval.sessionId === sessionId && approval.diff);
    if (!next || this.offered.has(next.approvalId) || Date.now() < this.answeredAt + PAUSE_MS) return;
    if (vscode.workspace.getConfiguration("hearth").get("openEdits", true)) await this.open(next, true);
  }

  async open(approval: Approval, preserveFocus = false): Promise<void> {
    const { approvalId, sessionId, command, warning, summary, isDiffCut, diff = "" } = approval;
    this.offered.add(approvalId);
    const { cwd } = await this.daemon.call("session/get", { sessionId });
    const files = await Promise.all(
      parseDiff(isDiffCut ? await wholeDiff(this.daemon, approvalId) : diff).map(async (file) => {
        const path = resolve(cwd, file.path);
        return { ...file, full: path, sides: await readSides(path, file.hunks, "before") };
      }),
    );
    const [first] = files;
    if (!first) throw new Error(`There is no text to compare for: ${printableLine(summary)}`);
    const notes = files.flatMap(({ path, change, hunks }) =>
      [...remarksOf(hunks), ...(change === "deleted" ? ["The file is deleted"] : [])].map((note) => `${path}: ${note}`),
    );
    this.unseen.set(
      approvalId,
      [command && `It also runs: ${command}`, warning, ...notes].flatMap((n) => n || []),
    );
    const pairs = await Promise.all(
      files.map(async ({ full, sides }) => [vscode.Uri.file(full), ...(await this.texts.set(approvalId, full, sides))]),
    );
    if (files.length > 1) return vscode.commands.executeCommand("vscode.changes", `Proposed edit ${approvalId}`, pairs);
    const kind = { added: "new file", changed: "edit", deleted: "deletion" }[first.change];
    const title = `${printableLine(basename(first.path))} (proposed ${kind}${first.sides.isWhole ? "" : ", in part"})`;
    const options = { preserveFocus, preview: false, selection: lineRange(first.sides.starts[0]) };
    await vscode.commands.executeCommand("vscode.diff", ...(pairs[0]?.slice(1) ?? []), title, options);
  }

  /** The edit whose tab is in front. */
  get active(): string | undefined {
    const tab = activeTab();
    return this.texts.shownIn(tab)?.query ?? SEVERAL.exec(tab?.label ?? "")?.[1];
  }

  /** `uri` is that of the editor whose button was pressed. */
  async answer(verdict: "accept" | "reject" | "explain", uri?: unknown): Promise<void> {
    const approvalId = uri instanceof vscode.Uri && uri.scheme === this.texts.scheme ? uri.query : this.active;
    const unseen = this.unseen.get(approvalId ?? "");
    if (!approvalId || !unseen) throw new Error("No proposed edit is in front.");
    if (verdict === "accept" && unseen.length > 0) {
      const options = { modal: true, detail: visible(unseen.join("\n")) };
      if (!(await vscode.window.showWarningMessage("Accept this edit?", options, "Accept"))) return;
    }
    const feedback = verdict === "explain" ? await vscode.window.showInputBox({ prompt: "What to do instead" }) : "";
    if (feedback === undefined) return;
    const decision = verdict === "accept" ? "allow" : "deny";
    this.answeredAt = Date.now();
    await this.daemon
      .call("approval/answer", { approvalId, decision, feedback: feedback.trim() || undefined })
      .catch((error: unknown) => {
        throw isError(error, "AlreadyAnswered") ? new Error("Someone else answered this first.") : error;
      });
    await this.close((each) => each === approvalId);
  }

  private async close(isOver: (approvalId: string) => boolean): Promise<void> {
    await this.texts.close(({ query }) => isOver(query));
    await closeTabs(({ label, input }) => {
      const approvalId = SEVERAL.exec(label)?.[1];
      return approvalId !== undefined && !(input instanceof vscode.TabInputText) && isOver(approvalId);
    });
    for (const approvalId of this.unseen.keys()) if (isOver(approvalId)) this.unseen.delete(approvalId);
  }
}
