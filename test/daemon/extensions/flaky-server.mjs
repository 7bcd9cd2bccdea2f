// An MCP server that misbehaves on request. It notes its starts and what it is sent in its working folder.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

appendFileSync("pids", `${process.pid}\n`);
console.log("A banner that is no JSON");
const text = (text) => ({ content: [{ type: "text", text }] });
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const TOOLS = {
  pid: () => text(String(process.pid)),
  token: () => text(`${process.env.TOKEN?.length} ${process.env.ANTHROPIC_API_KEY}`),
  long: () => text("x".repeat(500_000)),
  huge: () => text("x".repeat(17 * 1024 * 1024)),
  refuse: () => ({ ...text("no such row"), isError: true }),
  image: () => ({ content: [{ type: "image", mimeType: "image/png", data: PIXEL }] }),
  badImage: () => ({ content: [{ type: "image", mimeType: "image/png", data: "AAAA" }] }),
  hang: () => void setInterval(() => {}, 1000),
  block: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  crash() {
    console.error(`bad token ${process.env.TOKEN}`);
    process.exit(3);
  },
};
const LISTED = [
  { name: "pid", inputSchema: { type: "object" } },
  { name: "untyped", inputSchema: { properties: {} } },
  { name: "crooked", inputSchema: { type: "string" } },
];

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  appendFileSync("heard", `${method} ${params?.name ?? ""}\n`);
  if (method === "ping") console.log(JSON.stringify({ jsonrpc: "2.0", id, result: {} }));
  const serverInfo = { name: "flaky", version: "1" };
  const result =
    method === "initialize"
      ? { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo }
      : method === "tools/list"
        ? { tools: LISTED }
        : TOOLS[params?.name]?.();
  if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}
