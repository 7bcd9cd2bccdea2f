import type { ToolCall, ToolInfo, ToolResult } from "../../protocol/content/content.ts";
import type { Env } from "../../protocol/environment.ts";
import { isError } from "../../protocol/errors.ts";
import { connect, type Hearth } from "../sdk/index.ts";
import type { WaitRequest } from "./wait.ts";

/** The daemon's tools in one folder, with an agent's rights. */
export class FolderTools {
  /** Kept on this side, so that a restart of the daemon forgets nothing. */
  private readonly seen: Record<string, string> = {};

  constructor(
    private readonly cwd: string,
    private readonly env: Env,
  ) {}

  async list(signal?: AbortSignal): Promise<ToolInfo[]> {
    return (await this.connected(signal, (hearth) => hearth.call("tools/list", { cwd: this.cwd }))).tools;
  }

  async run(calls: ToolCall[], readOnly: boolean, signal: AbortSignal): Promise<ToolResult[]> {
    const known = readOnly ? {} : this.seen;
    const { results, seen } = await this.connected(signal, (hearth) => {
      const send = () => hearth.call("tools/run", { cwd: this.cwd, calls, readOnly, seen: known });
      // If the daemon dies under it, only a call that cannot have written is safe to repeat.
      return send().catch((error) => (readOnly && isError(error, "Unreachable") ? send() : Promise.reject(error)));
    });
    // Nobody reads the answer to a cancelled call.
    if (!signal.aborted) Object.assign(this.seen, seen);
    return results;
  }

  async wait(request: WaitRequest, signal: AbortSignal): Promise<string> {
    return (await this.connected(signal, (hearth) => hearth.call("watch/wait", { ...request, cwd: this.cwd }))).text;
  }

  /** A connection for each request: a cancel then stops that one alone, and between them the daemon may go idle. */
  private async connected<Result>(
    signal: AbortSignal | undefined,
    work: (hearth: Hearth) => Promise<Result>,
  ): Promise<Result> {
    const hearth = await connect({ name: `mcp ${process.pid}`, role: "agent", env: this.env });
    const cancel = (): void => void hearth.call("tools/cancel", {}).catch(() => {});
    signal?.addEventListener("abort", cancel);
    try {
      signal?.throwIfAborted();
      return await work(hearth);
    } finally {
      signal?.removeEventListener("abort", cancel);
      hearth.close();
    }
  }
}
