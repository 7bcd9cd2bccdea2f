import * as acp from "@agentclientprotocol/sdk";
import { HearthError } from "../../protocol/errors.ts";
import { VERSION } from "../../protocol/version.ts";
import { connect, type Hearth } from "../sdk/index.ts";
import { serversOf } from "./mcp-servers.ts";
import { CLIENT_NAME, type Start, Thread } from "./thread.ts";

const LOGIN = {
  id: "login",
  name: "Save an API key",
  description: "Run `hearth login` in a terminal, or put your provider's key in this agent's environment.",
};

/** One editor, and the sessions that it has open. */
export class Bridge {
  private readonly threads = new Map<string, Thread>();
  private capabilities: acp.ClientCapabilities = {};
  private connecting: Promise<Hearth> | undefined;

  constructor(private readonly editor: () => acp.AgentContext) {}

  initialize({ clientCapabilities = {} }: acp.InitializeRequest): acp.InitializeResponse {
    this.capabilities = clientCapabilities;
    return {
      protocolVersion: acp.PROTOCOL_VERSION,
      agentInfo: { name: "hearth", title: "Hearth", version: VERSION },
      agentCapabilities: {
        loadSession: true,
        promptCapabilities: { image: true, embeddedContext: true },
        mcpCapabilities: { http: true, sse: true },
        sessionCapabilities: { list: {}, resume: {}, close: {} },
      },
      authMethods: [clientCapabilities.auth?.terminal ? { ...LOGIN, type: "terminal", args: ["--login"] } : LOGIN],
    };
  }

  async authenticate(): Promise<acp.AuthenticateResponse> {
    return (await this.daemon()).call("auth/require", { cwd: process.cwd() });
  }

  async create({ cwd, mcpServers }: acp.NewSessionRequest): Promise<acp.NewSessionResponse> {
    const hearth = await this.daemon();
    await hearth.call("auth/require", { cwd });
    const { sessionId } = await hearth.call("session/create", { cwd });
    try {
      return { sessionId, ...(await this.open({ sessionId, cwd, mcpServers }, "live")) };
    } catch (error) {
      await hearth.call("session/delete", { sessionId }).catch(() => {});
      throw error;
    }
  }

  async open({ sessionId, mcpServers }: acp.ResumeSessionRequest, start: Start): Promise<acp.LoadSessionResponse> {
    const hearth = await this.daemon();
    const session = await hearth.openSession(sessionId);
    if (session.id !== sessionId) throw new HearthError("NotFound", `Give the session's whole id: ${session.id}.`);
    const servers = serversOf(mcpServers ?? []);
    const thread = this.threads.get(sessionId) ?? new Thread(hearth, session, this.editor(), this.capabilities);
    const wasOpen = this.threads.has(sessionId);
    this.threads.set(sessionId, thread);
    try {
      return await thread.open(start, servers);
    } catch (error) {
      if (!wasOpen) await this.close(sessionId);
      throw error;
    }
  }

  async list({ cwd, cursor }: acp.ListSessionsRequest): Promise<acp.ListSessionsResponse> {
    if (cursor && !/^\d+$/.test(cursor))
      throw new HearthError("InvalidParams", "The cursor is not one that Hearth gave.");
    const hearth = await this.daemon();
    const page = await hearth.call("session/list", {
      cwd: cwd ?? undefined,
      cursor: cursor ? Number(cursor) : undefined,
    });
    return {
      sessions: page.sessions.map(({ sessionId, cwd, title, updatedAt }) => ({
        sessionId,
        cwd,
        title: title || undefined,
        updatedAt: new Date(updatedAt).toISOString(),
      })),
      nextCursor: page.nextCursor?.toString(),
    };
  }

  thread(sessionId: string): Thread {
    const thread = this.threads.get(sessionId);
    if (!thread) throw new HearthError("NotFound", `The session ${sessionId} is not open here. Load it first.`);
    return thread;
  }

  async cancel(sessionId: string): Promise<void> {
    await this.threads.get(sessionId)?.cancel();
  }

  async close(sessionId: string): Promise<acp.CloseSessionResponse> {
    this.thread(sessionId).close();
    this.threads.delete(sessionId);
    return {};
  }

  async disconnect(): Promise<void> {
    (await this.connecting?.catch(() => undefined))?.close();
  }

  /** Dialled on first use, so that a failure reaches the user as the answer to a request. */
  private daemon(): Promise<Hearth> {
    this.connecting ??= connect({
      name: CLIENT_NAME,
      approver: true,
      onBufferRead: async ({ sessionId, path }) => this.threads.get(sessionId)?.readBuffer(path),
      onConnection: (state) => {
        if (state === "restored") for (const thread of this.threads.values()) thread.reconnected();
      },
    }).catch((error: unknown) => {
      this.connecting = undefined;
      throw error;
    });
    return this.connecting;
  }
}
