// The extension's entry. It runs beside the workspace's files, which under SSH or in a container is the remote side.
import * as vscode from "vscode";
import type { Action } from "../wire/messages.ts";
import { Board } from "./board.ts";
import { Buffers } from "./buffers.ts";
import { commandsOf, reporting } from "./commands.ts";
import { fixAction } from "./context.ts";
import { Daemon } from "./daemon.ts";
import { Edits } from "./edits.ts";
import { openFile } from "./folders.ts";
import { Panel, type Request } from "./panel.ts";
import { Reviewer } from "./review.ts";
import { drawStatus } from "./status.ts";

/** The only commands that the panel can run. */
const ACTIONS: Record<Action, [command: string, ...args: string[]]> = {
  start: ["hearth.start"],
  signIn: ["hearth.signIn"],
  review: ["hearth.review"],
  settings: ["workbench.action.openSettings", "hearth.path"],
  trust: ["workbench.trust.manage"],
  openFolder: ["workbench.action.files.openFolder"],
};

export function activate(extension: vscode.ExtensionContext): void {
  const { commands, languages, window, workspace } = vscode;
  const daemon = new Daemon();
  const buffers = new Buffers(daemon);
  const board = new Board(daemon, buffers);
  const edits = new Edits(daemon);
  const reviewer = new Reviewer(daemon, buffers);
  const report = (work: () => unknown): Promise<void> => reporting(daemon, work);

  const serve = async (request: Request): Promise<unknown> => {
    if (request.type === "openFile") return openFile(request);
    if (request.type === "do") return commands.executeCommand(...ACTIONS[request.action]);
    const { approvals } = await daemon.call("approval/list", {});
    const approval = approvals.find(({ approvalId }) => approvalId === request.approvalId);
    if (!approval) throw new Error("This edit has been answered.");
    return edits.open(approval);
  };
  const panel = new Panel(extension, daemon, board, buffers, (request) => report(() => serve(request)));

  const status = window.createStatusBarItem("hearth.status", vscode.StatusBarAlignment.Right);
  Object.assign(status, { name: "Hearth", command: "hearth.answer" });
  const draw = (): void => {
    drawStatus(status, daemon.link, board);
    panel.draw();
  };
  const noteTab = (): unknown => commands.executeCommand("setContext", "hearth.inEdit", edits.active !== undefined);
  const retry = (): void => void daemon.start().catch(() => {});

  extension.subscriptions.push(
    daemon,
    board,
    reviewer,
    status,
    daemon.onChange(draw),
    board.onRead(() => {
      draw();
      void report(() => Promise.all([edits.follow(board.approvals, panel.sessionId), reviewer.follow(board.sessions)]));
    }),
    window.registerWebviewViewProvider("hearth.panel", panel),
    window.tabGroups.onDidChangeTabs(noteTab),
    window.tabGroups.onDidChangeTabGroups(noteTab),
    window.onDidChangeVisibleTextEditors(() => reviewer.decorate()),
    workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme === reviewer.texts.scheme) reviewer.decorate();
    }),
    workspace.onDidChangeWorkspaceFolders(draw),
    workspace.onDidGrantWorkspaceTrust(retry),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("hearth.path") && retry()),
    ...[edits.texts, reviewer.texts].map((texts) => workspace.registerTextDocumentContentProvider(texts.scheme, texts)),
    languages.registerCodeActionsProvider({ scheme: "file" }, fixAction, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
    ...Object.entries(commandsOf({ daemon, buffers, board, panel, edits, reviewer })).map(([name, run]) =>
      commands.registerCommand(`hearth.${name}`, (...args: unknown[]) => report(() => run(...(args as never[])))),
    ),
  );
  // The diffs that a reload brought back have lost their texts.
  void report(() => Promise.all([reviewer.end(), edits.follow([], undefined)]));
  draw();
  status.show();
  daemon.look();
}
