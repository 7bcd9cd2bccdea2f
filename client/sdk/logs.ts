import { resolve } from "node:path";
import type { ExportFormat, LogFormat, LogProgress } from "../../protocol/methods/logs.ts";
import type { Params, Result } from "../../protocol/methods/methods.ts";
import type { Client } from "../core/client.ts";
import { Session } from "../core/session.ts";

export interface LogOptions {
  onProgress?(progress: LogProgress): void;
}

export interface ExportOptions extends LogOptions {
  to: ExportFormat;
  /** A file that does not exist yet. */
  out?: string;
  /** In place of `out`: where Claude Code or Codex looks for it. */
  place?: boolean;
  /** The session's id in the new log, a UUID. */
  exportId?: string;
  /** Leaves sub-agents out where they would need files of their own. */
  oneFile?: boolean;
}

type LogMethod = `log/${"inspect" | "audit" | "import" | "importAll" | "export"}`;

/** The session logs of Claude Code, Codex and Hearth. */
export class Logs {
  constructor(private readonly client: Client) {}

  inspect(file: string, options: LogOptions = {}): Promise<Result<"log/inspect">> {
    return this.call("log/inspect", { path: resolve(file) }, options);
  }

  audit(folder: string, options: LogOptions & { format?: LogFormat } = {}): Promise<Result<"log/audit">> {
    return this.call("log/audit", { path: resolve(folder), format: options.format }, options);
  }

  /** Stores a log as a session, unless it is one already. */
  load(file: string, options: LogOptions = {}): Promise<Result<"log/import">> {
    return this.call("log/import", { path: resolve(file) }, options);
  }

  /** Loads all that Claude Code and Codex keep in their usual places. */
  loadAll(options: LogOptions = {}): Promise<Result<"log/importAll">> {
    return this.call("log/importAll", {}, options);
  }

  /** Loads a log, and gives its session, ready for `send`. */
  async resume(file: string, options: LogOptions = {}): Promise<Session> {
    return new Session(this.client, (await this.load(file, options)).sessionId);
  }

  save(sessionId: string, options: ExportOptions): Promise<Result<"log/export">> {
    return this.export({ sessionId }, options);
  }

  /** From one file to another. No session is stored. */
  convert(file: string, options: ExportOptions): Promise<Result<"log/export">> {
    return this.export({ path: resolve(file) }, options);
  }

  private export(
    source: { sessionId: string } | { path: string },
    options: ExportOptions,
  ): Promise<Result<"log/export">> {
    const { to, out, place, exportId, oneFile } = options;
    return this.call("log/export", { ...source, to, out: out && resolve(out), place, exportId, oneFile }, options);
  }

  private async call<M extends LogMethod>(method: M, params: Params<M>, options: LogOptions): Promise<Result<M>> {
    const progressToken = crypto.randomUUID();
    if (options.onProgress) this.client.progressListeners.set(progressToken, options.onProgress);
    try {
      return await this.client.call(method, { ...params, progressToken });
    } finally {
      this.client.progressListeners.delete(progressToken);
    }
  }
}
