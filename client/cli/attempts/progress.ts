import { pauseLifter } from "../../core/paused-turn.ts";
import { applyEvent, createView } from "../../core/view/reducer.ts";
import type { Change } from "../../core/view/view.ts";
import { shortId, toolLines } from "../../display/format.ts";
import { checkedLines, lastingLines } from "../../display/lasting.ts";
import { printableLine } from "../../display/printable.ts";
import type { Answer, Approval, Hearth } from "../../sdk/index.ts";
import { askAtTerminal } from "../io/ask.ts";
import { hasTerminal, note, errorStyle as style } from "../io/output.ts";

const NOBODY: Answer = { decision: "deny", feedback: "Nobody is there to ask. Go on without this if you can." };

/** Tells what the attempts do, a line at a time, until all have ended. `signal` cancels them all. */
export async function followAttempts(
  hearth: Hearth,
  sessionIds: string[],
  signal: AbortSignal,
  verbose = false,
): Promise<void> {
  const voice = new Voice(signal);
  const follow = async (sessionId: string): Promise<void> => {
    const session = await hearth.openSession(sessionId);
    const view = createView();
    let stop = (): void => {};
    await new Promise<void>((resolve, reject) => {
      const cancel = (): void => void session.cancel().catch(reject);
      const liftPauses = pauseLifter(hearth, reject);
      signal.addEventListener("abort", cancel);
      if (signal.aborted) cancel();
      session
        .watch({
          resume: true,
          insist: true,
          onEvent(event) {
            voice.say(sessionId, progressLines(applyEvent(view, event), verbose));
            liftPauses(event);
            if (event.type === "turn.ended") resolve();
          },
          onApproval: (approval, closed) => voice.ask(sessionId, approval, closed),
          onError: reject,
        })
        .then((unwatch) => {
          stop = unwatch;
        }, reject);
    }).finally(() => stop());
  };
  const [first = ""] = sessionIds;
  for (const { sessionId, branch, model } of (await hearth.call("attempts/get", { sessionId: first })).attempts)
    voice.say(sessionId, [printableLine(`${model} works on ${branch}`)]);
  await Promise.all(sessionIds.map(follow));
}

/** One terminal for several sessions: a question at a time, and no line breaks into it. */
class Voice {
  private asking: Promise<unknown> = Promise.resolve();
  private held: string[] | undefined;

  /** Once `cancelled` is aborted nothing more is asked, though each question is withdrawn only in its turn. */
  constructor(private readonly cancelled: AbortSignal) {}

  say(sessionId: string, lines: string[]): void {
    for (const line of lines.map((text) => `${style.dim(shortId(sessionId))} ${text}`)) {
      if (this.held) this.held.push(line);
      else note(line);
    }
  }

  ask(sessionId: string, approval: Approval, closed: AbortSignal): Answer | Promise<Answer> {
    if (!hasTerminal()) {
      const wayOut = "Run it in a terminal, pass --yolo, or detach with -d.";
      this.say(sessionId, [
        style.yellow(`Denied, with no terminal to ask on: ${printableLine(approval.summary)}. ${wayOut}`),
      ]);
      return NOBODY;
    }
    const answer = this.asking.then(async () => {
      if (closed.aborted || this.cancelled.aborted) return undefined;
      this.say(sessionId, ["asks:"]);
      const held: string[] = [];
      this.held = held;
      try {
        return await askAtTerminal(approval, closed);
      } finally {
        this.held = undefined;
        for (const line of held) note(line);
      }
    });
    this.asking = answer.catch(() => {});
    return answer;
  }
}

function progressLines(change: Change, verbose: boolean): string[] {
  switch (change.type) {
    case "tool.finished":
      return toolLines(change, style).slice(0, verbose ? undefined : 1);
    case "goal.checked":
      return checkedLines(change, style).slice(0, verbose ? undefined : 1);
    case "request.retrying":
      return [style.yellow(`Retry ${change.attempt}: ${printableLine(change.reason)}`)];
    case "notice":
      return change.level === "warning" ? [style.yellow(printableLine(change.text))] : [];
    case "turn.started":
      return [];
    case "turn.ended":
      return [
        change.receipt?.isMet ? style.green("Passed.") : style.red(printableLine(change.reason ?? change.status)),
      ];
    default:
      return lastingLines(change, style);
  }
}
