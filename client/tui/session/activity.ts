import { splitAttachments } from "../../../protocol/content/attachments.ts";
import { oneLine, tail } from "../../../protocol/text.ts";
import { tokens } from "../../display/format.ts";
import { printable, printableLine } from "../../display/printable.ts";
import type { Delta, SessionEvent } from "../../sdk/index.ts";
import { style } from "../text/theme.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
export const FRAME_MS = 100;
const OUTPUT_LINES = 6;
export const KEPT_OUTPUT = 4000;
const SHOWN_QUEUED = 3;
const NEVER_ASKS = /^(read_file|list_dir|glob|grep|map|spawn_agents?)$/;

/** What a session is waiting for right now. */
export class Activity {
  turnId: string | undefined;
  /** The calls of the last reply that have no result yet. */
  private readonly openCalls = new Map<string, { tool: string; summary?: string }>();
  /** The open approvals of sub-agents, and whether each may be allowed along with others. */
  private readonly relayed = new Map<string, boolean>();
  private phase = "";
  private since = 0;
  private retryAt = 0;
  private output = "";
  private step: string | undefined;
  private readonly queued = new Map<string, string>();

  event(event: SessionEvent): void {
    switch (event.type) {
      case "prompt.queued":
        this.queued.set(
          event.promptId,
          `${event.turnId === event.promptId ? "Queued" : "Steering"}: ${splitAttachments(event.text).typed}`,
        );
        return;
      case "turn.started":
        this.turnId = event.turnId;
        this.queued.delete(event.turnId);
        return this.enter("", event.at);
      case "user.message":
        this.queued.delete(event.promptId);
        return;
      case "assistant.message":
        for (const block of event.blocks)
          if (block.type === "tool_call") this.openCalls.set(block.id, { tool: block.name });
        return this.enter("", event.at);
      case "tool.started":
        this.openCalls.set(event.callId, event);
        return this.enter("", event.at);
      case "tool.finished":
        this.openCalls.delete(event.callId);
        return this.enter("", event.at);
      case "request.retrying":
        this.enter("", event.at);
        this.retryAt = event.at + event.delayMs;
        return;
      case "history.compacting":
        return this.enter("Summarising the conversation", event.at);
      case "approval.requested":
        if (event.childSessionId) this.relayed.set(event.approvalId, !event.question && !event.warning);
        return this.enter("Waiting for an answer", event.at, this.relayed.size > 0 ? this.output : "");
      case "approval.resolved":
        if (!this.relayed.delete(event.approvalId)) return this.enter("", event.at);
        return this.enter(this.relayed.size > 0 ? this.phase : "", event.at, this.output);
      case "history.compacted":
        return this.enter("", event.at);
      case "plan.updated":
        this.step = event.steps.find(({ status }) => status === "in_progress")?.step;
        return;
      case "turn.ended":
        this.queued.delete(event.turnId);
        if (event.turnId !== this.turnId) return;
        this.turnId = this.step = undefined;
        this.openCalls.clear();
        this.relayed.clear();
    }
  }

  delta({ kind, text, offset, tool }: Delta): void {
    if (kind === "output") this.output = tail(this.output + text, KEPT_OUTPUT);
    else if (kind !== "tool_input") this.phase = kind === "text" ? "Writing" : "Thinking";
    else if (tool === "web_search") this.phase = "Searching the web";
    else if (offset + text.length === 0) this.phase = `Receiving ${tool}`;
    else this.phase = `Receiving ${tool} (${tokens(offset + text.length)} characters)`;
  }

  /** The ids of the open calls that are not plain reads, and of the one that asks. */
  callsThatMayAsk(asking: string): string[] {
    return [...this.openCalls].filter(([id, { tool }]) => id === asking || !NEVER_ASKS.test(tool)).map(([id]) => id);
  }

  isRelayed(approvalId: string): boolean {
    return this.relayed.has(approvalId);
  }

  /** The ids of the approval that is being asked, and of those that may be allowed with it. */
  subAgentRequests(asking: string): string[] {
    return [...new Set([asking, ...[...this.relayed].flatMap(([id, isPlain]) => (isPlain ? id : []))])];
  }

  lines(model: string): string[] {
    const queued = [...this.queued]
      .filter(() => this.turnId)
      .map(([, text]) => style.dim(`  ${printableLine(oneLine(text, 200))}`));
    if (queued.length > SHOWN_QUEUED)
      queued.splice(SHOWN_QUEUED, Infinity, style.dim(`  and ${queued.length - SHOWN_QUEUED} more`));
    if (!this.turnId) return [];
    return [
      waitLine(this.waitedFor(model), this.since),
      ...outputLines(this.output),
      ...(this.step ? [style.dim(`  ◐ ${printableLine(this.step)}`)] : []),
      ...queued,
    ];
  }

  private waitedFor(model: string): string {
    const retryIn = Math.ceil((this.retryAt - Date.now()) / 1000);
    if (retryIn > 0) return `Retrying in ${retryIn}s`;
    const calls = [...this.openCalls.values()];
    const running = calls.flatMap(({ summary }) => summary ?? []).join(", ");
    return this.phase || running || (calls[0] ? `Preparing ${calls[0].tool}` : `Waiting for ${model}`);
  }

  private enter(phase: string, at: number, output = ""): void {
    Object.assign(this, { phase, since: at, retryAt: 0, output });
  }
}

export function waitLine(what: string, since: number, hint = "esc to stop"): string {
  const frame = SPINNER[Math.floor(Date.now() / FRAME_MS) % SPINNER.length] ?? "";
  const seconds = Math.max(0, Math.floor((Date.now() - since) / 1000));
  const time = seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  return `${style.cyan(frame)} ${printableLine(oneLine(what, 200))} ${style.dim(`· ${time} · ${hint}`)}`;
}

/** A progress bar redraws its line after a carriage return, so only the last state is shown. */
export function outputLines(output: string): string[] {
  const lines = output.trim() ? output.trimEnd().split(/\r?\n/).slice(-OUTPUT_LINES) : [];
  return lines.map((line) => style.dim(`  │ ${printable(line.slice(line.lastIndexOf("\r") + 1))}`));
}
