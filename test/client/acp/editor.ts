// An editor made of the official client SDK. It checks every message, in both directions, against the published schema.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { client, RequestError } from "@agentclientprotocol/sdk";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, onTestFinished } from "vitest";
import { CLI } from "../../support/index.ts";

const { $defs } = createRequire(import.meta.url)("@agentclientprotocol/sdk/schema/v1/schema.json");
const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema({ $id: "acp", $defs });

/** What is wrong with a message. `method` is that of the request, for a response. */
export function faultOf(message, method = message.method) {
  const isResponse = message.method === undefined;
  const name = message.error
    ? "Error"
    : Object.keys($defs).find((each) => $defs[each]["x-method"] === method && each.endsWith("Response") === isResponse);
  if (!name || message.jsonrpc !== "2.0") return `not ACP: ${JSON.stringify(message)}`;
  const isValid = ajv.validate(`acp#/$defs/${name}`, message.error ?? message.result ?? message.params);
  return isValid ? undefined : `${JSON.stringify(message)}: ${ajv.errorsText()}`;
}

export async function startEditor(h, clientCapabilities = {}) {
  const child = spawn(process.execPath, [CLI, "acp"], { cwd: h.project, env: h.env });
  const exited = once(child, "close");
  const faults = [];
  const received = [];
  child.stderr.on("data", (text) => faults.push(`stderr: ${text}`));
  const asked = { editor: new Map(), agent: new Map() };
  const check = (message, from, to) => {
    if (message.method) asked[from].set(message.id, message.method);
    const fault = faultOf(message, message.method ?? asked[to].get(message.id));
    if (fault) faults.push(fault);
    return message;
  };
  const readable = new ReadableStream({
    start(controller) {
      createInterface(child.stdout)
        .on("line", (line) => {
          received.push(check(JSON.parse(line), "agent", "editor"));
          controller.enqueue(received.at(-1));
        })
        .on("close", () => controller.close());
    },
  });
  const writable = new WritableStream({
    write: (message) => void child.stdin.write(`${JSON.stringify(check(message, "editor", "agent"))}\n`),
  });
  child.stdin.on("error", () => {});

  const { agent } = client({ name: "test" })
    .onNotification("session/update", () => {})
    .onRequest("session/request_permission", async (request) => {
      editor.requests.push(request);
      return { outcome: { outcome: "selected", optionId: await editor.decide(request.params) } };
    })
    .onRequest("elicitation/create", () => ({ action: "accept", content: { answer: "teal" } }))
    .onRequest("fs/read_text_file", ({ params: { path } }) => {
      if (!editor.buffers.has(path)) throw RequestError.resourceNotFound(path);
      return { content: editor.buffers.get(path) };
    })
    .connect({ readable, writable });
  onTestFinished(() => {
    child.kill("SIGKILL");
    expect(faults).toEqual([]);
  });

  const editor = {
    agent,
    received,
    requests: [],
    buffers: new Map(),
    decide: (_request): unknown => "allow",
    info: await agent.request("initialize", { protocolVersion: 1, clientCapabilities }),
    create: (mcpServers = []) => agent.request("session/new", { cwd: h.project, mcpServers }),
    load: (sessionId) => agent.request("session/load", { sessionId, cwd: h.project, mcpServers: [] }),
    prompt: (sessionId, text, ...more) =>
      agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }, ...more] }),
    updates: (kind) => received.map(({ params }) => params?.update).filter((update) => update?.sessionUpdate === kind),
    text: (kind = "agent_message_chunk") =>
      editor
        .updates(kind)
        .map(({ content }) => content.text)
        .join(""),
    async quit() {
      child.stdin.end();
      return (await exited)[0];
    },
  };
  return editor;
}
