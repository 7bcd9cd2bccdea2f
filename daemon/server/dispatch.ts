import { ResponseError } from "vscode-jsonrpc/node";
import { HearthError, messageOf } from "../../protocol/errors.ts";
import { explainIssues } from "../../protocol/json/validation.ts";
import type { MethodEntry } from "../../protocol/methods/entry.ts";
import { METHODS, type Method, type ValidParams } from "../../protocol/methods/methods.ts";
import { oneLine } from "../../protocol/text.ts";
import type { Connection } from "./connection/connection.ts";
import { agentHandlers } from "./handlers/agents.ts";
import { approvalHandlers } from "./handlers/approvals.ts";
import { configHandlers } from "./handlers/config.ts";
import { daemonHandlers } from "./handlers/daemon.ts";
import { extensionHandlers } from "./handlers/extensions.ts";
import { historyHandlers } from "./handlers/history.ts";
import { jobHandlers } from "./handlers/jobs.ts";
import { logHandlers } from "./handlers/logs.ts";
import { mcpHandlers } from "./handlers/mcp.ts";
import { permissionHandlers } from "./handlers/permissions.ts";
import { providerHandlers } from "./handlers/providers.ts";
import { reviewHandlers } from "./handlers/review.ts";
import { sessionHandlers } from "./handlers/sessions.ts";
import { toolHandlers } from "./handlers/tools.ts";
import { trustHandlers } from "./handlers/trust.ts";
import { turnHandlers } from "./handlers/turns.ts";
import { undoHandlers } from "./handlers/undo.ts";
import { usageHandlers } from "./handlers/usage.ts";
import { watchHandlers } from "./handlers/watches.ts";
import { workHandlers } from "./handlers/work.ts";
import { worktreeHandlers } from "./handlers/worktrees.ts";
import type { Daemon, Handlers } from "./requests/handler.ts";
import { confine, requireUser } from "./requests/rights.ts";

const HANDLERS: Handlers = {
  ...daemonHandlers,
  ...configHandlers,
  ...logHandlers,
  ...providerHandlers,
  ...sessionHandlers,
  ...historyHandlers,
  ...turnHandlers,
  ...watchHandlers,
  ...workHandlers,
  ...worktreeHandlers,
  ...reviewHandlers,
  ...approvalHandlers,
  ...jobHandlers,
  ...permissionHandlers,
  ...toolHandlers,
  ...trustHandlers,
  ...agentHandlers,
  ...undoHandlers,
  ...usageHandlers,
  ...extensionHandlers,
  ...mcpHandlers,
};

/** Validates one request against the method table, enforces the rights that it declares, and runs its handler. */
export async function dispatch(
  method: string,
  params: unknown,
  connection: Connection,
  daemon: Daemon,
): Promise<unknown> {
  try {
    if (!isMethod(method)) throw new HearthError("MethodNotFound", `There is no method ${oneLine(method, 80)}.`);
    return await handle(method, params, connection, daemon);
  } catch (error) {
    if (!(error instanceof HearthError)) daemon.logger.error({ err: error, method }, "request failed");
    const { code, message } = error instanceof HearthError ? error : new HearthError("Internal", messageOf(error));
    throw new ResponseError(code, message);
  }
}

function isMethod(name: string): name is Method {
  return Object.hasOwn(METHODS, name);
}

function handle<M extends Method>(method: M, params: unknown, connection: Connection, daemon: Daemon): unknown {
  const entry: MethodEntry = METHODS[method];
  if (entry.agents === "refused") requireUser(connection, `call ${method}`);
  const parsed = entry.params.safeParse(params ?? {});
  // The message may reach a person, who has never heard of the method.
  if (!parsed.success) throw new HearthError("InvalidParams", explainIssues(parsed.error));
  if (entry.agents !== "refused") confine(connection, daemon, entry.agents, Object(parsed.data));
  const run = () => HANDLERS[method](parsed.data as ValidParams<M>, connection, daemon);
  // With no lock to wait for, a request takes effect before the next one is read.
  const mustWait = entry.effect === "write" && daemon.store.isLocked();
  const outcome = mustWait ? daemon.store.whenWritable().then(run) : run();
  return entry.keepsAlive ? daemon.control.busyWith(Promise.resolve(outcome)) : outcome;
}
