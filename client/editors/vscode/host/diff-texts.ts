import * as vscode from "vscode";
import type { Sides } from "./sides.ts";

const UPDATE_MS = 2000;

/** Read-only texts for diff editors, under one scheme. They cannot be saved, so none is ever written over a file. */
export class DiffTexts implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;

  constructor(readonly scheme: string) {}

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.toString()) ?? "";
  }

  /**
   * `owner` becomes the query of both addresses, and the path gives the texts their language. Resolves once open editors
   * have the new texts, since a cursor that is placed sooner would be moved by the change.
   */
  set(owner: string, path: string, sides: Sides): Promise<[before: vscode.Uri, after: vscode.Uri]> {
    const put = async (side: "before" | "after"): Promise<vscode.Uri> => {
      const uri = vscode.Uri.file(path).with({ scheme: this.scheme, query: owner, fragment: side });
      if (this.texts.get(uri.toString()) === sides[side]) return uri;
      this.texts.set(uri.toString(), sides[side]);
      this.changes.fire(uri);
      const document = vscode.workspace.textDocuments.find((each) => each.uri.toString() === uri.toString());
      if (document && document.getText() !== sides[side]) await changeOf(document);
      return uri;
    };
    return Promise.all([put("before"), put("after")]);
  }

  /** The right-hand text of a tab, if it is one of these diffs. */
  shownIn(tab: vscode.Tab | undefined): vscode.Uri | undefined {
    const input = tab?.input;
    return input instanceof vscode.TabInputTextDiff && input.modified.scheme === this.scheme
      ? input.modified
      : undefined;
  }

  /** Closes the diffs that `isOver` picks, and forgets their texts. */
  async close(isOver: (uri: vscode.Uri) => boolean): Promise<void> {
    await closeTabs((tab) => {
      const uri = this.shownIn(tab);
      return uri !== undefined && isOver(uri);
    });
    for (const key of this.texts.keys()) if (isOver(vscode.Uri.parse(key))) this.texts.delete(key);
  }
}

export async function closeTabs(isOver: (tab: vscode.Tab) => boolean): Promise<void> {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter(isOver);
  // This fails only for a tab that has closed meanwhile.
  if (tabs.length > 0) await vscode.window.tabGroups.close(tabs, true).then(undefined, () => {});
}

export function activeTab(): vscode.Tab | undefined {
  return vscode.window.tabGroups.activeTabGroup.activeTab;
}

export function lineRange(line = 0): vscode.Range {
  return new vscode.Range(line, 0, line, 0);
}

/** No change comes if the document closes meanwhile, or if only its line ends differ. */
function changeOf(document: vscode.TextDocument): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer);
      listener.dispose();
      resolve();
    };
    const timer = setTimeout(done, UPDATE_MS);
    const listener = vscode.workspace.onDidChangeTextDocument((change) => change.document === document && done());
  });
}
