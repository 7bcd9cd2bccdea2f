import type { Asker } from "../approvals/approvals.ts";
import { waitingAbove } from "../log/family.ts";
import type { ScheduledTurn, TurnServices } from "./services.ts";

/** Who sees a turn's work and can answer it: the session's clients and, for a sub-agent, those of the sessions above. */
export class TurnClients {
  private readonly above: string[];
  /** If the turn is a sub-agent's: its kind, and the short id that tells it from others of that kind. */
  private readonly agent: string | undefined;

  constructor(
    private readonly services: Pick<TurnServices, "store" | "subscriptions">,
    private readonly turn: ScheduledTurn,
  ) {
    const { store } = services;
    this.above = waitingAbove(store, turn.sessionId).map((parent) => parent.sessionId);
    const kind = this.above.length > 0 ? store.sessions.get(turn.sessionId).profile.agent?.id : undefined;
    this.agent = kind && `${kind} ${turn.sessionId.slice(0, 8)}`;
  }

  asker(onAsked: () => void): Asker {
    const { sessionId, signal, prompt, transcript, onWaiting } = this.turn;
    return {
      sessionId,
      agent: this.agent,
      signal,
      onWaiting() {
        onAsked();
        onWaiting();
      },
      mayWait: () => prompt.unattended === "wait" || this.hasApprover(),
      append: (...events) => transcript.append(...events),
    };
  }

  hasApprover(): boolean {
    const clients = [this.turn.sessionId, ...this.above].flatMap((id) => this.services.subscriptions.subscribers(id));
    return clients.some(({ canApprove }) => canApprove);
  }

  showStart(callId: string, tool: string, summary: string): void {
    const { turnId, transcript } = this.turn;
    transcript.append({ type: "tool.started", turnId, callId, tool, summary });
    for (const id of this.above)
      this.services.subscriptions.stream(id, "output", `${this.agent}: ${summary}\n`, "spawn_agents");
  }

  showOutput(tool: string, text: string): void {
    this.services.subscriptions.stream(this.turn.sessionId, "output", text, tool);
  }
}
