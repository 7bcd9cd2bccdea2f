import { render } from "preact";
import type { Attachment } from "../../../../protocol/content/attachments.ts";
import { type Client, connectThrough } from "../../../core/index.ts";
import type { PanelState } from "../wire/messages.ts";
import { drafts, host, listen, openChannel, post } from "./editor.ts";
import { Shell } from "./shell.tsx";
import "./theme.css";

let state: PanelState | undefined;
let client: Client | undefined;
let epoch = 0;
let focusCount = 0;

function remove(items: Attachment[]): void {
  post({ type: "detach", names: items.map(({ name }) => name) });
}

function draw(): void {
  if (!state) return;
  const ui = client && { client, host, epoch, attached: { items: state.attached, remove } };
  render(<Shell state={state} ui={ui} focusCount={focusCount} />, document.body);
}

async function connect(): Promise<void> {
  const onConnection = (change: "lost" | "restored"): void => {
    if (change === "restored") epoch++;
    draw();
  };
  // This fails only if the daemon goes between the channel's opening and the greeting.
  while (!client) client = await connectThrough(openChannel, { name: "vscode", onConnection }).catch(() => undefined);
  draw();
}

listen((message) => {
  if (message.type === "state") state = message.state;
  else if (message.type === "drafts") Object.assign(drafts, message.drafts);
  else if (message.type === "focus") focusCount++;
  else return;
  draw();
});
post({ type: "ready" });
void connect();
