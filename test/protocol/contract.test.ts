import { expect, test } from "vitest";
import { Envelope, EventBody } from "../../protocol/events/events.ts";
import { protocolSchema } from "../../protocol/methods/json-schema.ts";
import { METHODS } from "../../protocol/methods/methods.ts";
import { call, startSession } from "../support/index.ts";
import { protocolReference } from "./reference.ts";

const FIX = "The method table has changed: run `npm run generate`";

function retryTable() {
  const rows = Object.entries(METHODS).flatMap(([name, { retry }]) =>
    retry === "unsafe" ? [] : `  ${name.includes("/") ? `"${name}"` : name}: "${retry}",\n`,
  );
  return `// Generated from the method table by \`npm run generate\`, for clients that must not load its schemas.
export const RETRIES: Record<string, "safe" | "withId" | undefined> = {\n${rows.sort().join("")}};\n`;
}

test("the generated documents match the method table", async () => {
  await expect(`${JSON.stringify(protocolSchema(), null, 1)}\n`, FIX).toMatchFileSnapshot(
    "../../docs/protocol.schema.json",
  );
  await expect(protocolReference(), FIX).toMatchFileSnapshot("../../docs/reference/protocol.md");
  await expect(retryTable(), FIX).toMatchFileSnapshot("../../protocol/methods/retry-table.ts");
});

test("what the daemon sends fits the contract, with no field left out of it", async () => {
  const { h, hearth, model, session, sessionId } = await startSession();
  model.script(
    { text: ["a", "b"], cutAfter: 1 },
    { thinking: "Hm.", ...call("write_file", { path: "a", content: "a" }) },
    "Done.",
  );
  await session.send("go", { onApproval: () => "always" });
  for (const event of await h.events(sessionId))
    expect({ ...EventBody.parse(event), ...Envelope.parse(event) }).toEqual(event);

  const calls = {
    "daemon/status": {},
    "config/get": {},
    "session/get": { sessionId },
    "session/events": { sessionId },
    "session/list": { query: "go" },
    "tools/run": { cwd: h.project, calls: [{ tool: "list_dir" }] },
  };
  for (const [method, params] of Object.entries(calls)) {
    const result = await hearth.call(method, params);
    expect(METHODS[method].result.parse(result), method).toEqual(result);
  }
});
