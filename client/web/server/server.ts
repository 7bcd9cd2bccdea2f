import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { WebSocketServer } from "ws";
import type { Env } from "../../../protocol/environment.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { HEARTBEAT, SIGNED_OUT, SOCKET_PATH } from "../wire/handshake.ts";
import type { Access } from "./access.ts";
import { editionOf, loadAssets, sendAsset, sendText } from "./assets.ts";
import { bridge } from "./bridge.ts";
import { WEB_LIMITS } from "./limits.ts";
import { LOOPBACK, originsOf, PROOF_PATH } from "./origins.ts";
import { PageSocket } from "./page-socket.ts";
import { signIn } from "./sign-in.ts";

export interface ServerOptions {
  /** 0 takes any free port. */
  port: number;
  /** The origin at which a tunnel shows the page. */
  tunnel?: string;
  access: Access;
  /** What the page's turns run with. */
  env: Env;
  onFault(error: unknown): void;
}

export interface WebServer {
  port: number;
  close(): void;
}

const RECHECK_MS = 1000;

/** Serves the page on loopback. The files are open to all who can reach the port, and the daemon only after a sign-in. */
export async function serve({ port: wanted, tunnel, access, env, onFault }: ServerOptions): Promise<WebServer> {
  const assets = loadAssets();
  const edition = editionOf(assets);
  const sockets = new WebSocketServer({ noServer: true, maxPayload: LIMITS.frameBytes });
  const strangers = new Set<PageSocket>();
  const pages = new Set<PageSocket>();
  const http = createServer({ headersTimeout: WEB_LIMITS.handshakeMs, requestTimeout: WEB_LIMITS.handshakeMs });
  http.maxConnections = WEB_LIMITS.connections;
  await once(http.listen(wanted, LOOPBACK), "listening");
  const { port } = http.address() as { port: number };
  const origins = originsOf(port, tunnel);

  /** The origin that a request is for. Nothing if it names another host, as after DNS rebinding, or another site sent it. */
  function originOf({ headers }: IncomingMessage): string | undefined {
    const origin = origins.find((each) => new URL(each).host === headers.host?.toLowerCase());
    return headers.origin === undefined || headers.origin === origin ? origin : undefined;
  }

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const origin = originOf(request);
    if (!origin)
      return sendText(response, 403, "Hearth does not serve this address. For a tunnel, see `hearth web --help`.");
    if (request.method !== "GET" && request.method !== "HEAD") return sendText(response, 405, "Only GET is served.");
    const [path = "", query] = (request.url ?? "").split("?");
    if (path !== PROOF_PATH) return sendAsset(assets, origin, path, response);
    const nonce = new URLSearchParams(query).get("nonce") ?? "";
    const proofs = await Promise.all(origins.map((each) => access.proofOfServer(each, nonce)));
    sendText(response, 200, proofs.join("\n"));
  }

  async function receive(page: PageSocket, origin: string): Promise<void> {
    if (strangers.size >= WEB_LIMITS.strangers) [...strangers].find(({ isOpen }) => isOpen)?.drop();
    strangers.add(page);
    void page.closed.then(() => strangers.delete(page) || pages.delete(page));
    const credential = await signIn(page, origin, access);
    if (!credential || !page.isOpen) return;
    if (pages.size >= WEB_LIMITS.pages) {
      page.send({ failure: `${WEB_LIMITS.pages} pages are open, which is the limit. Close some tabs.` });
      return page.close(1013);
    }
    strangers.delete(page);
    pages.add(page);
    page.admit();
    const recheck = async (): Promise<void> => {
      if ((await access.keyOf(origin, credential.id).catch(() => "")) !== credential.key) page.close(SIGNED_OUT);
    };
    const timers = [setInterval(() => page.beat(), HEARTBEAT.everyMs), setInterval(recheck, RECHECK_MS)];
    void page.closed.then(() => timers.forEach(clearInterval));
    await bridge(page, env, edition);
  }

  http.on("error", onFault);
  http.on("request", (request, response) =>
    respond(request, response).catch((error: unknown) => {
      onFault(error);
      response.destroy();
    }),
  );
  http.on("upgrade", (request: IncomingMessage, stream: Duplex, head: Buffer) => {
    stream.on("error", () => stream.destroy());
    const origin = originOf(request);
    if (!origin || request.headers.origin !== origin || request.url !== SOCKET_PATH)
      return void stream.end("HTTP/1.1 403 Forbidden\r\nconnection: close\r\n\r\n", () => stream.destroy());
    sockets.handleUpgrade(request, stream, head, (socket) => {
      const page = new PageSocket(socket, stream);
      receive(page, origin).catch((error: unknown) => {
        onFault(error);
        page.drop();
      });
    });
  });

  return {
    port,
    close() {
      http.close();
      http.closeAllConnections();
      for (const socket of sockets.clients) socket.terminate();
    },
  };
}
