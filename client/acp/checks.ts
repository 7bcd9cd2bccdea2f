import type { SessionUpdate } from "@agentclientprotocol/sdk";
import type { Change } from "../core/view/view.ts";
import { checkingLine } from "../display/lasting.ts";
import { verbatim } from "./tool-calls.ts";

/** After a restart, a pause or a cancel, the check that was running gets no result. */
const CUTS_OFF: Change["type"][] = ["goal.checking", "turn.sleeping", "turn.paused", "turn.resumed"];

/** Shows each run of a goal's check as a command's card. */
export class CheckCards {
  /** The id of the card whose check is running. */
  open: string | undefined;

  constructor(private readonly send: (update: SessionUpdate) => void) {}

  show(change: Change): void {
    if (change.type === "goal.checked") this.close(change.ok, change.output);
    if (CUTS_OFF.includes(change.type) || (change.type === "turn.ended" && change.wasRunning))
      this.close(false, "This run of the check gave no result.");
    if (change.type !== "goal.checking") return;
    this.open = `check-${change.seq}`;
    const title = checkingLine(change);
    this.send({ sessionUpdate: "tool_call", toolCallId: this.open, title, kind: "execute", status: "in_progress" });
  }

  private close(ok: boolean, text: string): void {
    if (!this.open) return;
    const status = ok ? "completed" : "failed";
    this.send({ sessionUpdate: "tool_call_update", toolCallId: this.open, status, content: [verbatim(text)] });
    this.open = undefined;
  }
}
