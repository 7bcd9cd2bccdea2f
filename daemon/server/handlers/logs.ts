import { HearthError } from "../../../protocol/errors.ts";
import type { LogProgress } from "../../../protocol/methods/logs.ts";
import type { LogWorker } from "../../interchange/log-worker.ts";
import type { Connection } from "../connection/connection.ts";
import type { Handlers } from "../requests/handler.ts";

const PROGRESS_MS = 250;

export const logHandlers = {
  "log/inspect": (params, connection) => withWorker(params, connection, (worker) => worker.run("inspect", params)),

  "log/audit": (params, connection) =>
    withWorker(params, connection, (worker, report) =>
      worker.run("audit", params, (piece) => "progress" in piece && report(piece.progress)),
    ),

  "log/import": (params, connection, daemon) =>
    withWorker(params, connection, async (worker) => {
      const { Importer } = await import("../../interchange/import-log.ts");
      const { sessionId, ...imported } = await new Importer(daemon, worker, true).import(params.path);
      if (!sessionId) throw new HearthError("InvalidParams", `${params.path} is a session log with no messages.`);
      return { ...imported, sessionId };
    }),

  "log/importAll": (params, connection, daemon) =>
    withWorker(params, connection, async (worker, report) => {
      const { Importer } = await import("../../interchange/import-log.ts");
      const paths = await worker.run("find", { env: connection.env });
      return { logs: await new Importer(daemon, worker, false).importAll(paths, report, connection.closed) };
    }),

  "log/export": (params, connection, daemon) =>
    withWorker(params, connection, async (worker) => {
      const { exportLog } = await import("../../interchange/export-log.ts");
      return exportLog(daemon, worker, params, connection.env);
    }),
} satisfies Partial<Handlers>;

/** Progress is sent even when it is the same, since only a failed write shows that a client has gone. */
async function withWorker<Outcome>(
  { path = "", progressToken }: { path?: string; progressToken?: string },
  connection: Connection,
  work: (worker: LogWorker, report: (progress: LogProgress) => void) => Promise<Outcome>,
): Promise<Outcome> {
  const worker = new (await import("../../interchange/log-worker.ts")).LogWorker(connection.closed);
  let latest: LogProgress = { path, done: 0, total: 1 };
  const ticks = setInterval(() => {
    if (!connection.isCongested) connection.notify("log/progress", JSON.stringify({ ...latest, progressToken }));
  }, PROGRESS_MS);
  try {
    return await work(worker, (progress) => {
      latest = progress;
    });
  } catch (error) {
    throw connection.closed.aborted ? new HearthError("Unreachable", "The client has gone.") : error;
  } finally {
    clearInterval(ticks);
    await worker.stop();
  }
}
