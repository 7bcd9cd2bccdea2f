import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { withAttachments } from "../../../../protocol/content/attachments.ts";
import { isError, messageOf } from "../../../../protocol/errors.ts";
import { oneLine } from "../../../../protocol/text.ts";
import { printableLine } from "../../../display/printable.ts";
import type { Board } from "./board.ts";
import type { Buffers } from "./buffers.ts";
import { activeEditor, fileContext, fixContext, problemsContext, selectionContext } from "./context.ts";
import type { Daemon } from "./daemon.ts";
import type { Edits } from "./edits.ts";
import type { Panel } from "./panel.ts";
import type { Reviewer } from "./review.ts";

export interface Parts {
  daemon: Daemon;
  buffers: Buffers;
  board: Board;
  panel: Panel;
  edits: Edits;
  reviewer: Reviewer;
}

/** By the manifest's names, less `hearth.`. A menu passes what it was opened on. */
export function commandsOf(parts: Parts): Record<string, (...args: never[]) => unknown> {
  const { daemon, board, panel, edits, reviewer } = parts;
  const shown = (): string => {
    if (!panel.sessionId) throw new Error("Open a session in the Hearth panel first.");
    return panel.sessionId;
  };
  return {
    open: () => panel.focus(),
    async answer() {
      const [approval] = board.approvals;
      if (approval) panel.show(approval.sessionId);
      await panel.focus();
      if (approval?.diff) await edits.open(approval);
    },
    newSession() {
      panel.show(undefined);
      return panel.focus();
    },
    start: () => daemon.start(),
    signIn: () => signIn(daemon),
    openInTerminal: () => inTerminal(daemon, ["attach", shown()]),

    addSelection: async () => panel.attach(await selectionContext(daemon)),
    async addFile(clicked?: unknown, selected?: unknown) {
      const uris = [selected, [clicked]].find((list) => Array.isArray(list) && list[0] instanceof vscode.Uri);
      const files = (uris as vscode.Uri[] | undefined) ?? [undefined];
      await panel.attach(await Promise.all(files.map((uri) => fileContext(daemon, uri))));
    },
    addProblems: () => panel.attach([problemsContext()]),
    fix: (uri?: unknown, problems?: unknown) =>
      uri instanceof vscode.Uri && Array.isArray(problems) ? fix(parts, uri, problems) : fix(parts, ...atCursor()),

    accept: (uri?: unknown) => edits.answer("accept", uri),
    reject: (uri?: unknown) => edits.answer("reject", uri),
    rejectWithReason: (uri?: unknown) => edits.answer("explain", uri),

    review: () => reviewer.begin(shown()),
    showHunk: (row?: unknown) => reviewer.show(row),
    nextHunk: () => reviewer.move(1),
    previousHunk: () => reviewer.move(-1),
    keepHunk: (row?: unknown) => reviewer.keep(row),
    revertHunk: (row?: unknown) => reviewer.revert(row),
    commentOnHunk: (row?: unknown) => reviewer.comment(row),
    undoRevert: () => reviewer.undoRevert(),
    refreshReview: () => reviewer.refresh(),
    endReview: () => reviewer.end(),
  };
}

/** Shows a failure, with the button that mends it. */
export async function reporting(daemon: Daemon, work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    const [button, command] = isError(error, "NoCredentials")
      ? ["Sign In", "hearth.signIn"]
      : daemon.link.state === "connected"
        ? []
        : ["Open Hearth", "hearth.open"];
    // A notification makes links of Markdown, even to commands, and a message may quote a model or a file's name.
    const text = printableLine(messageOf(error)).replaceAll("](", "] (");
    void vscode.window
      .showErrorMessage(text, ...(button ? [button] : []))
      .then((chosen) => chosen && command && vscode.commands.executeCommand(command));
  }
}

function atCursor(): [vscode.Uri, vscode.Diagnostic[]] {
  const { document, selection } = activeEditor();
  const problems = vscode.languages
    .getDiagnostics(document.uri)
    .filter(({ range }) => range.start.line <= selection.end.line && range.end.line >= selection.start.line);
  return [document.uri, problems];
}

/** Goes to the open session if that works in the file's own root, and otherwise to a new one. */
async function fix({ daemon, buffers, board, panel }: Parts, uri: vscode.Uri, problems: vscode.Diagnostic[]) {
  const [first] = problems;
  if (!first) throw new Error("There is no problem on this line.");
  const contexts = await fixContext(daemon, uri, problems);
  const cwd = contexts[0]?.root;
  if (!cwd) throw new Error("This file is in none of the workspace's folders. Add its folder to the workspace.");
  const document = await vscode.workspace.openTextDocument(uri);
  if (document.isDirty) {
    const question = "Hearth does not change a file that has unsaved changes.";
    if (!(await vscode.window.showWarningMessage(question, { modal: true }, "Save and Fix"))) return;
    if (!(await document.save())) throw new Error("The file was not saved, so nothing was sent.");
    contexts.splice(0, 2, ...(await fixContext(daemon, uri, problems)));
  }
  const open = board.sessions.find((session) => session.sessionId === panel.sessionId && session.cwd === cwd);
  await daemon.call("auth/require", { cwd, sessionId: open?.sessionId });
  const { sessionId } = open ?? (await daemon.call("session/create", { cwd }));
  await buffers.serve(sessionId);
  const { text } = withAttachments(`Fix this problem: ${oneLine(first.message, 200)}`, contexts);
  await daemon.call("session/prompt", { sessionId, text, id: randomUUID(), delivery: "queue", unattended: "wait" });
  panel.show(sessionId);
  await panel.focus();
}

/** The key is typed into `hearth login`, and never passes through the extension. */
async function signIn(daemon: Daemon): Promise<void> {
  const { providers } = await daemon.call("providers/list", {});
  const names = providers.flatMap(({ name, keyVariable }) => (keyVariable ? name : []));
  const provider = await vscode.window.showQuickPick(names, { placeHolder: "The provider whose key you have" });
  if (provider) inTerminal(daemon, ["login", provider]);
}

function inTerminal(daemon: Daemon, shellArgs: string[]): void {
  vscode.window.createTerminal({ name: "Hearth", shellPath: daemon.program(), shellArgs, isTransient: true }).show();
}
