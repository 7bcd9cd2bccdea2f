import type { Cost } from "../../protocol/content/cost.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { Row, Setup } from "./scorecard.ts";
import type { ScratchDaemon } from "./scratch-daemon.ts";
import type { Task } from "./task.ts";

/** Gives the model one turn. Work that a limit cut short is judged as it stands. */
export async function attempt(
  task: Task,
  daemon: ScratchDaemon,
  setup: Setup,
  onSpent: (cost: Cost) => void,
): Promise<Row> {
  const row: Row = { id: task.id, outcome: "error" };
  try {
    const assignment = await task.prepare(daemon);
    if ("outcome" in assignment) return { ...row, ...assignment };

    const settings = { maxIterations: setup.rounds, sessionBudgetUsd: setup.taskUsd };
    const session = await daemon.hearth.createSession({ cwd: assignment.cwd, settings });
    const stop = new AbortController();
    const interrupt = () => stop.abort();
    const timer = setTimeout(interrupt, setup.seconds * 1000);
    daemon.signal.throwIfAborted();
    daemon.signal.addEventListener("abort", interrupt);
    const start = performance.now();
    row.rounds = 0;
    const { status, reason, cost, usage } = await session
      .send(assignment.prompt, {
        signal: stop.signal,
        onEvent(event) {
          if (event.type === "request.served" && event.purpose === "reply") row.rounds++;
          if (event.type === "request.served" || event.type === "agent.finished") onSpent(event.cost);
        },
      })
      .finally(() => {
        clearTimeout(timer);
        daemon.signal.removeEventListener("abort", interrupt);
      });
    Object.assign(row, { usd: cost.knownUsd, usage, seconds: (performance.now() - start) / 1000 }, daemon.resources());
    if (status === "failed" || status === "interrupted") return { ...row, detail: reason };
    const stopped = status === "cancelled" ? `The limit of ${setup.seconds} seconds was reached.` : reason;
    return { ...row, stopped, ...(await assignment.judge()) };
  } catch (error) {
    return { ...row, detail: messageOf(error) };
  }
}
