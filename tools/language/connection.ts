import { EventEmitter, once } from "node:events";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import {
  type ClientCapabilities,
  type ConfigurationParams,
  type InitializeResult,
  LSPErrorCodes,
  type Message,
  type MessageConnection,
  type RegistrationParams,
  ResponseError,
  type ServerCapabilities,
} from "vscode-languageserver-protocol/node";
import { oneLine } from "../../protocol/text.ts";
import { encodeFrame } from "../../protocol/wire/framing.ts";
import { createRpcEnd } from "../../protocol/wire/rpc.ts";
import { parseJson, readMessages } from "../programs/server-messages.ts";
import type { Pipes } from "../programs/warm.ts";
import { ToolError } from "../tool.ts";
import type { ServerSpec } from "./built-in-servers.ts";

const TRY_AGAIN: number[] = [
  LSPErrorCodes.ContentModified,
  LSPErrorCodes.ServerCancelled,
  LSPErrorCodes.RequestCancelled,
];
const MOST_TRIES = 20;
const PING_MS = 2000;

const CAPABILITIES: ClientCapabilities = {
  general: { positionEncodings: ["utf-16"] },
  window: { workDoneProgress: true },
  workspace: {
    configuration: true,
    didChangeWatchedFiles: { dynamicRegistration: true },
    workspaceEdit: { documentChanges: true },
  },
  textDocument: {
    // pyright offers pull diagnostics only by registering them.
    diagnostic: { dynamicRegistration: true },
    publishDiagnostics: { versionSupport: true },
    hover: { contentFormat: ["markdown", "plaintext"] },
  },
  experimental: { serverStatusNotification: true },
};

/** The server answered with an error. */
export class Refusal extends ToolError {}

export function uriOf(real: string): string {
  return pathToFileURL(real).href;
}

/** Servers escape URIs in different ways, so only paths are compared. */
export function pathOf(uri: string): string | undefined {
  return uri.startsWith("file:") ? fileURLToPath(uri) : undefined;
}

/** The handshake with a server, its questions to us, and whether it is busy. */
export class Connection {
  readonly rpc: MessageConnection;
  capabilities: ServerCapabilities = {};
  readonly registered = new Set<string>();
  private readonly tasks = new Set<unknown>();
  private readonly progress = new EventEmitter();
  private lastProgressAt = Number.NEGATIVE_INFINITY;

  constructor(pipes: Pipes) {
    const end = createRpcEnd((message) => pipes.stdin.write(encodeFrame(JSON.stringify(message), "headers")));
    this.rpc = end.rpc;
    this.rpc.onRequest("client/registerCapability", ({ registrations }: RegistrationParams) => {
      for (const { method } of registrations) this.registered.add(method);
    });
    this.rpc.onRequest("workspace/applyEdit", () => ({ applied: false }));
    this.rpc.onRequest(() => null);
    this.rpc.onUnhandledProgress(({ token, value }) => this.track(token, value?.kind !== "end"));
    this.rpc.onNotification("experimental/serverStatus", ({ quiescent }) => this.track("status", !quiescent));
    const onFrame = (json: string): boolean => {
      const message = parseJson(json);
      if (typeof message !== "object" || message === null) throw new Error("it sent a message that is no JSON object");
      end.receive(message as Message);
      return true;
    };
    void readMessages(pipes, { framing: "headers", largestMib: 64, onFrame });
  }

  async initialize({ options, settings }: ServerSpec, root: string): Promise<void> {
    this.rpc.onRequest("workspace/configuration", ({ items }: ConfigurationParams) =>
      items.map(
        ({ section }) => section?.split(".").reduce<unknown>((part, key) => Object(part)[key], settings) ?? null,
      ),
    );
    const { capabilities, serverInfo } = await this.send<InitializeResult>("initialize", {
      // In the sandbox the daemon's number names no process, and a server would take that for its death.
      processId: null,
      clientInfo: { name: "hearth" },
      rootUri: uriOf(root),
      workspaceFolders: [{ uri: uriOf(root), name: basename(root) }],
      capabilities: CAPABILITIES,
      initializationOptions: options,
    });
    this.capabilities = capabilities;
    // Until it has loaded the project, it answers every question with nothing.
    if (serverInfo?.name === "rust-analyzer") this.track("status", true);
    await this.rpc.sendNotification("initialized", {});
  }

  /** Waits until the server has finished loading or indexing, since it would answer in part. */
  async ask<Result>(method: string, params: object): Promise<Result> {
    while (this.tasks.size > 0) await once(this.progress, "change");
    return this.send(method, params);
  }

  /** Whether the server has reported progress within `ms`, or has a task open and still answers. */
  async isAtWork(ms: number): Promise<boolean> {
    if (performance.now() - this.lastProgressAt < ms) return true;
    return this.tasks.size > 0 && Promise.race([this.ping().then(() => true), sleep(PING_MS, false)]);
  }

  /** A server must refuse a `$/` request that it does not know, which is answer enough. */
  private async ping(): Promise<void> {
    await this.rpc.sendRequest("$/hearth/ping", {}).catch(() => {});
  }

  private async send<Result>(method: string, params: object): Promise<Result> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.rpc.sendRequest<Result>(method, params);
      } catch (error) {
        // The library's own codes for a broken pipe lie in this range.
        if (!(error instanceof ResponseError) || (error.code >= -32099 && error.code <= -32096)) throw error;
        if (!TRY_AGAIN.includes(error.code) || tries === MOST_TRIES) throw new Refusal(oneLine(error.message, 300));
        await sleep(10 * tries);
      }
    }
  }

  private track(task: unknown, isBusy: boolean): void {
    if (isBusy) this.tasks.add(task);
    else this.tasks.delete(task);
    this.lastProgressAt = performance.now();
    this.progress.emit("change");
  }
}
