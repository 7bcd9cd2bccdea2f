import type { SessionView } from "../../core/view/view.ts";
import type { Answer, Approval, Session } from "../../sdk/index.ts";
import type { Surface } from "../terminal/surface.ts";
import { callsThatMayAsk, subAgentRequests } from "./allow-all.ts";
import type { Feed } from "./feed.ts";

/** Puts approvals to the user, but for those that an answer of "all" has covered. */
export class Asker {
  /** What `A` has allowed: calls of this session's last reply, or approvals of its sub-agents. */
  private accepted = new Set<string>();

  constructor(private readonly chat: { session: Session; view: SessionView; feed: Feed; surface: Surface }) {}

  /** Called for each reply, since some servers number the calls of each afresh. */
  forget(): void {
    this.accepted.clear();
  }

  async ask(approval: Approval, signal: AbortSignal): Promise<Answer> {
    const { callId, approvalId, tool, question, warning } = approval;
    const isOwn =
      approval.sessionId === this.chat.session.id && !this.chat.view.questions.get(approvalId)?.request.childSessionId;
    this.chat.feed.request(approval);
    if (this.accepted.has(isOwn ? callId : approvalId) && !question && !warning) return "allow";
    let pending: string[] = [];
    const countPending = (): number => {
      pending = isOwn ? callsThatMayAsk(this.chat.view, callId) : subAgentRequests(this.chat.view, approvalId);
      return tool === "ask_user" || (question && tool.startsWith("mcp:")) ? 1 : pending.length;
    };
    this.chat.surface.bell();
    const verdict = await this.chat.surface.ask(approval, countPending, signal);
    if (verdict !== "all") return verdict;
    this.accepted = new Set(pending);
    return "allow";
  }
}
