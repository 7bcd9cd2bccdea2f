import { resolve } from "node:path";
import * as vscode from "vscode";
import type { Review } from "../../../../protocol/content/review.ts";
import { oneLine } from "../../../../protocol/text.ts";
import type { Stop } from "../../../core/review/desk.ts";
import { printableLine } from "../../../display/printable.ts";

/** The Changes view: a row for each file, and under it one for each hunk. */
export class ReviewTree implements vscode.TreeDataProvider<Stop>, vscode.Disposable {
  private review: Review | undefined;
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changes.event;
  private readonly view: vscode.TreeView<Stop> = vscode.window.createTreeView("hearth.changes", {
    treeDataProvider: this,
  });

  draw(review: Review): void {
    this.review = review;
    const hunks = review.files.flatMap((file) => file.hunks);
    const kept = hunks.filter(({ isKept }) => isKept).length;
    this.view.description = review.source === "landed" ? "landed" : `${kept} of ${hunks.length} kept`;
    this.view.message = [...(review.files.length === 0 ? ["No changes are left."] : []), ...review.notes].join(" ");
    this.changes.fire();
  }

  getChildren(parent?: Stop): Stop[] {
    if (parent) return parent.file.hunks.map((hunk) => ({ file: parent.file, hunk }));
    return this.review?.files.map((file) => ({ file })) ?? [];
  }

  getTreeItem(stop: Stop): vscode.TreeItem {
    const { file, hunk } = stop;
    const shared = {
      command: { command: "hearth.showHunk", title: "Show", arguments: [stop] },
      contextValue: this.review?.source === "landed" || file.hunks.length === 0 ? undefined : hunk ? "hunk" : "file",
    };
    if (!hunk)
      return {
        ...shared,
        id: `file ${file.path}`,
        label: printableLine(file.path),
        description: file.note ?? `+${file.added} −${file.removed}`,
        resourceUri: vscode.Uri.file(resolve(this.review?.cwd ?? "", file.path)),
        iconPath: vscode.ThemeIcon.File,
        collapsibleState: vscode.TreeItemCollapsibleState[file.hunks.length > 0 ? "Expanded" : "None"],
      };
    const lead = hunk.lines.findIndex((line) => !line.startsWith(" "));
    const gist = hunk.lines.find((line) => /^\+\s*\S/.test(line)) ?? hunk.lines[lead] ?? "";
    return {
      ...shared,
      id: hunk.hunkId,
      label: `Line ${hunk.newStart + lead}`,
      description: printableLine(oneLine(gist.slice(1), 80)),
      iconPath: new vscode.ThemeIcon(hunk.isKept ? "pass" : "circle-large-outline"),
    };
  }

  dispose(): void {
    this.view.dispose();
  }
}
