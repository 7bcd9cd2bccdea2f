import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { DemoInMemoryAuthProvider } from "@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js";
import { InvalidGrantError, InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { createServer } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { onTestFinished } from "vitest";
import { newestServer } from "./newest-server.mjs";

/** The SDK's example, which lacks refresh tokens. Each of these is good once. */
class Renewing extends DemoInMemoryAuthProvider {
  refreshable = new Map();
  issued = [];

  async exchangeAuthorizationCode(...given) {
    return this.issue(this.tokens.get((await super.exchangeAuthorizationCode(...given)).access_token));
  }

  async exchangeRefreshToken(_client, token) {
    const data = this.refreshable.get(token);
    if (!this.refreshable.delete(token)) throw new InvalidGrantError(`${token} is spent`);
    return this.issue(data);
  }

  verifyAccessToken(token) {
    return super.verifyAccessToken(token).catch(() => Promise.reject(new InvalidTokenError("Expired")));
  }

  issue(data) {
    const [access_token, refresh_token] = [randomUUID(), randomUUID()];
    this.tokens.set(access_token, data);
    this.refreshable.set(refresh_token, data);
    this.issued.push(access_token, refresh_token);
    return { access_token, refresh_token, token_type: "bearer" };
  }
}

/** Behind OAuth: `/mcp` speaks only 2026-07-28, and `/sse` is the published example over the old transport. */
export async function startSite() {
  const app = createMcpExpressApp();
  const listener = app.listen(0, "127.0.0.1");
  onTestFinished(() => listener.close().closeAllConnections());
  await once(listener, "listening");
  const origin = `http://127.0.0.1:${listener.address().port}`;
  const provider = new Renewing();
  const heard = [];
  const streams = new Map();
  const guard = requireBearerAuth({ verifier: provider });
  const newest = createMcpHandler(newestServer, { legacy: "reject" });
  app.use(({ path, headers }, _response, next) => {
    heard.push({ path, headers });
    next();
  });
  app.use(mcpAuthRouter({ provider, issuerUrl: new URL(origin) }));
  app.post("/mcp", guard, async ({ headers, body }, response) => {
    const request = new Request(`${origin}/mcp`, { method: "POST", headers, body: JSON.stringify(body) });
    const answer = await newest.fetch(request);
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  });
  app.get("/sse", guard, (_request, response) => {
    const transport = new SSEServerTransport("/message", response);
    streams.set(transport.sessionId, transport);
    return createServer().server.connect(transport);
  });
  app.post("/message", guard, (request, response) =>
    streams.get(request.query.sessionId).handlePostMessage(request, response, request.body),
  );
  return { origin, provider, heard, streams };
}
