import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { eventFrame, secretOf, signerOf } from "./aws-wire.ts";
import { type HarnessOptions, startHearth } from "./harness.ts";
import type { ScriptedModel } from "./model.ts";
import type { Json } from "./script.ts";

const IN_AN_HOUR = () => Date.now() + 3_600_000;

/**
 * A harness whose four clouds, and their token services, are one server on loopback in front of the scripted model.
 * No credential chain can go elsewhere: instance metadata is off, and `gcloud` and `az` are stand-ins.
 */
export async function startClouds(options: HarnessOptions = {}) {
  const h = await startHearth(options);
  const cloud = new MockCloud(h.model);
  const server = createServer((incoming, response) => cloud.serve(incoming, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const bin = join(h.scratch, "bin");
  const program = (name: string, script: string): string => {
    h.write({ [join(bin, name)]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(bin, name), 0o755);
    return join(bin, name);
  };
  program("gcloud", "exit 1");
  program("az", `echo "Please run 'az login' to setup account." >&2; exit 1`);
  Object.assign(h.env, {
    PATH: [bin, dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_ENDPOINT_URL: url,
    METADATA_SERVER_DETECTION: "none",
    // On a machine of Google's, the library asks for metadata whatever the variable above says.
    GCE_METADATA_HOST: new URL(url).host,
    // The server opens no tunnel, so a request for any other host ends there.
    HTTPS_PROXY: url,
    NO_PROXY: "127.0.0.1",
    AZURE_TOKEN_CREDENTIALS: "AzureCliCredential",
    ANTHROPIC_BEDROCK_BASE_URL: url,
    ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`,
    ANTHROPIC_FOUNDRY_BASE_URL: `${url}/anthropic`,
    AZURE_OPENAI_ENDPOINT: `${url}/`,
  });
  return { h, model: h.model, cloud, url, program };
}

class MockCloud {
  /** Each request for a reply: who sent it, by signature, token or key, and what was sent. */
  readonly requests: { who: string | undefined; path: string; headers: IncomingMessage["headers"]; body: Json }[] = [];
  /** The path of each request to a token service. */
  readonly exchanges: string[] = [];

  constructor(private readonly model: ScriptedModel) {}

  async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url: path = "", headers } = incoming;
    const raw = await text(incoming);
    const issued = issue(incoming, raw);
    if (issued) {
      this.exchanges.push(path);
      return void response.writeHead(200, { "content-type": issued.type }).end(issued.body);
    }
    const sendJson = (status: number, body: Json) =>
      void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (path.startsWith("/computeMetadata")) return sendJson(404, {});
    if (path === "/openai/v1/models") return sendJson(200, { data: [{ id: "gpt-that-is-not-deployed" }] });

    const isSigned = headers.authorization?.startsWith("AWS4");
    const key = headers["x-api-key"] ?? headers["api-key"];
    const who = isSigned ? signerOf(incoming, raw) : key ? `key ${key}` : headers.authorization;
    const body = JSON.parse(raw || "{}");
    this.requests.push({ who, path, headers, body });
    if (!who) return sendJson(403, { message: `The signature does not match: ${headers["x-amz-security-token"]}` });

    const onBedrock = /^\/model\/([^/]+)\/invoke-with-response-stream$/.exec(path)?.[1];
    const onVertex = /^\/v1\/projects\/.+\/publishers\/anthropic\/models\/(.+):streamRawPredict$/.exec(path)?.[1];
    const inPath = onBedrock ?? onVertex;
    if (!inPath && !/^\/(anthropic\/v1\/messages|openai\/v1\/responses)\b/.test(path)) return sendJson(404, {});
    const { anthropic_version: version, ...rest } = body;
    const fault =
      (inPath && (!version || body.model) && "The version belongs in the body, and the model in the path.") ||
      (body.fallbacks && "fallbacks: Extra inputs are not permitted") ||
      (body.tools?.some((tool: Json) => tool.type === "web_search_20260318") && "tools: no such type");
    if (fault) {
      this.model.refusals.push(fault);
      return sendJson(400, { message: fault });
    }

    const gone = new AbortController();
    response.on("close", () => gone.abort());
    const reply = await fetch(this.model.url + (inPath ? "/v1/messages" : path), {
      method: "POST",
      headers: {
        "anthropic-version": "2026-10-21",
        authorization: "Bearer the-cloud",
        "anthropic-beta": String(headers["anthropic-beta"] ?? ""),
      },
      body: JSON.stringify(inPath ? { ...rest, model: decodeURIComponent(inPath), stream: true } : body),
      signal: gone.signal,
    });
    if (!reply.ok) {
      const failure: Json = await reply.json();
      return sendJson(reply.status, onBedrock ? { message: failure.error.message } : onVertex ? [failure] : failure);
    }
    response.writeHead(200, { "content-type": onBedrock ? "application/vnd.amazon.eventstream" : "text/event-stream" });
    const input = Readable.fromWeb(reply.body as Json).on("error", () => response.destroy());
    for await (const line of createInterface({ input })) {
      if (!onBedrock) response.write(`${line}\n`);
      else if (line.startsWith("data: ")) response.write(eventFrame(line.slice("data: ".length)));
    }
    response.end();
  }
}

/** The answers of Google's token exchange, and of AWS's SSO and STS. */
function issue(incoming: IncomingMessage, raw: string): { type: string; body: string } | undefined {
  const json = (body: Json) => ({ type: "application/json", body: JSON.stringify(body) });
  if (incoming.url === "/token")
    return json({ access_token: `token-for-${new URLSearchParams(raw).get("subject_token")}`, expires_in: 3600 });
  if (incoming.url?.startsWith("/federation/credentials")) {
    const keys = { accessKeyId: "SSO", secretAccessKey: secretOf("SSO"), sessionToken: "sso-session" };
    return json({ roleCredentials: { ...keys, expiration: IN_AN_HOUR() } });
  }
  if (!raw.startsWith("Action=AssumeRole") && !raw.includes("&Action=AssumeRole")) return undefined;
  if (!signerOf(incoming, raw)) return undefined;
  const keys = `<AccessKeyId>ROLE</AccessKeyId><SecretAccessKey>${secretOf("ROLE")}</SecretAccessKey>`;
  const life = `<SessionToken>role-session</SessionToken><Expiration>${new Date(IN_AN_HOUR()).toISOString()}</Expiration>`;
  const result = `<AssumeRoleResult><Credentials>${keys}${life}</Credentials></AssumeRoleResult>`;
  return { type: "text/xml", body: `<AssumeRoleResponse>${result}</AssumeRoleResponse>` };
}
