import { Folder } from "../../../tools/folder.ts";
import { findFiles } from "../../../tools/search/find-files.ts";
import { agentScreen } from "../../approvals/agent-screen.ts";
import { OpRunner } from "../../ops/runner.ts";
import type { WorkspaceUse } from "../../workspaces/workspace.ts";
import type { Connection } from "../connection/connection.ts";
import type { Daemon, Handlers } from "../requests/handler.ts";
import { workingFolder } from "../requests/working-folder.ts";

export const toolHandlers = {
  "tools/list": ({ cwd }, connection, daemon) => ({
    tools: new OpRunner(daemon, useOf(cwd, connection, daemon)).list(),
  }),

  "guard/judge": ({ cwd, from, tool, input }, connection, daemon) =>
    new OpRunner(daemon, useOf(cwd, connection, daemon)).judge({ tool, input, from }),

  async "tools/run"({ cwd, calls, budget, live, readOnly, heldTo, seen: before }, connection, daemon) {
    const onOutput = (text: string): void => {
      if (live && !connection.isCongested) connection.notify("tools/output", JSON.stringify({ text }));
    };
    const seen = new Map(Object.entries(before ?? {}));
    const use = { ...useOf(cwd, connection, daemon), onOutput, readOnly, seen };
    const screen =
      heldTo &&
      agentScreen(daemon, new Folder(workingFolder(heldTo.cwd), undefined), connection.caller.env, {
        session: heldTo.sessionId === undefined ? undefined : daemon.store.sessions.get(heldTo.sessionId),
        permissions: heldTo.permissions,
      });
    const results = await new OpRunner(daemon, use, screen).run(calls, budget);
    return {
      results,
      seen: before && Object.fromEntries([...seen].filter(([real, version]) => before[real] !== version)),
    };
  },

  "tools/cancel"(_params, connection) {
    connection.cancelTools();
    return {};
  },

  "files/find": async ({ cwd, query, limit }, connection, daemon) => ({
    paths: await findFiles(query, limit, daemon.workspaces.open(useOf(cwd, connection, daemon)).host),
  }),

  async "tools/batch"({ cwd, ops, budget, repo }, connection, daemon) {
    const runtime = new OpRunner(daemon, useOf(cwd, connection, daemon));
    const parsed = ops.flatMap((op) => runtime.parse(op, repo));
    const calls = parsed.map(({ call }) => call);
    const results = await runtime.run(calls, budget);
    return { results: results.map((result, index) => ({ op: parsed[index]?.op ?? "", ...result })) };
  },
} satisfies Partial<Handlers>;

function useOf(folder: string, connection: Connection, daemon: Daemon): WorkspaceUse {
  const { caller, toolSignal: signal } = connection;
  const cwd = workingFolder(folder);
  const { settings } = daemon.config.resolve({ env: caller.env, cwd });
  return { cwd, caller, settings, signal };
}
