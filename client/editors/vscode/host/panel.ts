import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { plural } from "../../../../protocol/text.ts";
import { type Context, type Drafts, FromPanel, type PanelState, type ToPanel } from "../wire/messages.ts";
import type { Board } from "./board.ts";
import { Bridge } from "./bridge.ts";
import type { Buffers } from "./buffers.ts";
import type { Daemon } from "./daemon.ts";
import { roots } from "./folders.ts";

const SHOWN = "sessionId";
const DRAFTS = "drafts";

/** What the panel asks of the rest of the editor. */
export type Request = Extract<FromPanel, { type: "openFile" | "openEdit" | "do" }>;

/** The side panel's host. The editor drops a hidden panel's page, so all that must last is held here. */
export class Panel implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  private readonly bridge: Bridge;
  private readonly drafts: Drafts;
  private attached: Context[] = [];
  /** The state that the page has, or nothing while there is no page. */
  private drawn: string | undefined;
  private wantsFocus = false;

  constructor(
    private readonly extension: vscode.ExtensionContext,
    private readonly daemon: Daemon,
    private readonly board: Board,
    buffers: Buffers,
    private readonly onRequest: (request: Request) => void,
  ) {
    this.drafts = { ...extension.workspaceState.get<Drafts>(DRAFTS) };
    this.bridge = new Bridge(daemon, buffers, board, (message) => this.post(message));
  }

  /** The session that is open. It outlasts a reload of the window. */
  get sessionId(): string | undefined {
    return this.extension.workspaceState.get(SHOWN);
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    const folder = vscode.Uri.joinPath(this.extension.extensionUri, "panel");
    view.webview.options = { enableScripts: true, enableForms: true, localResourceRoots: [folder] };
    view.webview.onDidReceiveMessage((message) => this.receive(FromPanel.parse(message)));
    const drop = (): void => {
      this.drawn = undefined;
      this.bridge.close();
    };
    view.onDidChangeVisibility(() => view.visible || drop());
    view.onDidDispose(() => {
      this.view = undefined;
      drop();
    });
    view.webview.html = pageOf(view.webview, folder);
  }

  /** Opens a session, or the list of them. */
  show(sessionId: string | undefined): void {
    void this.extension.workspaceState.update(SHOWN, sessionId);
    this.draw();
    this.board.refresh();
  }

  async attach(contexts: Context[]): Promise<void> {
    this.attached = [...new Map([...this.attached, ...contexts].map((each) => [each.name, each])).values()];
    await this.focus();
  }

  /** Brings the panel into sight, with the cursor in its prompt. */
  async focus(): Promise<void> {
    await vscode.commands.executeCommand("hearth.panel.focus");
    this.wantsFocus = true;
    this.draw();
  }

  draw(): void {
    const { sessionId, attached, view } = this;
    void vscode.commands.executeCommand("setContext", "hearth.hasSession", sessionId !== undefined);
    const { length: value } = this.board.approvals;
    if (view && (view.badge?.value ?? 0) !== value)
      view.badge = { value, tooltip: `${plural(value, "question")} to answer` };
    if (this.drawn === undefined) return;
    const state: PanelState = {
      link: this.daemon.link,
      roots: roots().map(({ name, path }) => ({ name, path })),
      sessions: this.board.sessions,
      sessionId,
      attached,
    };
    const text = JSON.stringify(state);
    if (text !== this.drawn) this.post({ type: "state", state });
    this.drawn = text;
    if (this.wantsFocus) this.post({ type: "focus" });
    this.wantsFocus = false;
  }

  private post(message: ToPanel): void {
    void this.view?.webview.postMessage(message);
  }

  private receive(message: FromPanel): void {
    switch (message.type) {
      case "ready":
        this.drawn = "";
        this.post({ type: "drafts", drafts: this.drafts });
        // The panel shows a failure from the daemon's `link`.
        this.daemon.start().catch(() => {});
        return this.draw();
      case "open":
        return this.bridge.open(message.channel);
      case "close":
        return this.bridge.close(message.channel);
      case "call":
        return void this.bridge.call(message.channel, message.call);
      case "show":
        return this.show(message.sessionId);
      case "draft":
        if (message.text) this.drafts[message.key] = message.text;
        else delete this.drafts[message.key];
        return void this.extension.workspaceState.update(DRAFTS, { ...this.drafts });
      case "detach":
        this.attached = this.attached.filter(({ name }) => !message.names.includes(name));
        return this.draw();
      default:
        return this.onRequest(message);
    }
  }
}

/** The page runs one script, and can fetch nothing. */
function pageOf(webview: vscode.Webview, folder: vscode.Uri): string {
  const nonce = randomUUID();
  const address = (name: string): vscode.Uri => webview.asWebviewUri(vscode.Uri.joinPath(folder, name));
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; img-src data:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Hearth</title>
<link rel="stylesheet" href="${address("main.css")}">
</head>
<body><script nonce="${nonce}" src="${address("main.js")}"></script></body>
</html>`;
}
