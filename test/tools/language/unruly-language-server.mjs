// A language server with the fault that the file `fault` names when it starts. It notes its pid in `pids`.
import { appendFileSync, existsSync, readFileSync, writeSync } from "node:fs";
import { StreamMessageReader } from "vscode-jsonrpc/node";

appendFileSync("pids", `${process.pid}\n`);
const fault = readFileSync("fault", "utf8");
const frame = (json) => `Content-Length: ${json.length}\r\n\r\n${json}`;
const message = (fields) => frame(JSON.stringify({ jsonrpc: "2.0", ...fields }));
const send = (fields) => process.stdout.write(message(fields));
const block = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
const progress = (kind) => send({ method: "$/progress", params: { token: "index", value: { kind } } });

function flood(stream, text) {
  const more = () => stream.write(text.repeat(1000), () => setImmediate(more));
  more();
}

const FAULTS = {
  yes: () => flood(process.stdout, "y\n"),
  stderr: () => flood(process.stderr, "warning\n".repeat(100)),
  notifications: () => flood(process.stdout, message({ method: "window/logMessage", params: { message: "x" } })),
  length: () => process.stdout.write("Content-Length: 99999999999\r\n\r\n"),
  values: () => process.stdout.write(frame(`[${"{},".repeat(5_000_000)}{}]`)),
  text: () => process.stdout.write(frame("no JSON")),
  blocked: block,
  blockedInIndex() {
    writeSync(1, message({ method: "$/progress", params: { token: "index", value: { kind: "begin" } } }));
    block();
  },
  index() {
    progress("begin");
    const timer = setInterval(() => {
      if (!existsSync("indexed")) return progress("report");
      progress("end");
      clearInterval(timer);
    }, 50);
  },
};

function answerWhenReady(id) {
  if (fault === "none" || existsSync("indexed")) send({ id, result: { items: [] } });
  else setTimeout(answerWhenReady, 50, id).unref();
}

new StreamMessageReader(process.stdin).listen(({ id, method }) => {
  if (method === "initialize") send({ id, result: { capabilities: { diagnosticProvider: {} } } });
  else if (method === "initialized") {
    appendFileSync("initialized", "");
    FAULTS[fault]?.();
  } else if (id !== undefined) answerWhenReady(id);
});
