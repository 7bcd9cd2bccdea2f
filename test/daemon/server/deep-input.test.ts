import { expect, test } from "vitest";
import { splitFrontMatter } from "../../../daemon/config/front-matter.ts";
import { parseObject } from "../../../daemon/interchange/common/log-lines.ts";
import { compileOutputSchema } from "../../../protocol/json/output-schema.ts";
import { yamlFault } from "../../../tools/syntax/yaml.ts";
import { call, startSession } from "../../support/index.ts";

const nested = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;
const DEEP = `{"mcpServers":${nested(50_000)}}`;
const COSTLY = { type: "object", properties: { name: { type: "string", pattern: "^(a+)+$" } } };
const NAME = `${"a".repeat(60)}!`;

test("a file that nests too deep is named", async () => {
  const { h, model, session, sessionId } = await startSession({ files: { ".mcp.json": DEEP } });
  model.script("Done.");
  expect(await session.send("go")).toMatchObject({ status: "completed" });
  expect(JSON.stringify(await h.events(sessionId))).toContain(".mcp.json nests over 200 deep");
  expect((await h.cli(["run", "--output-schema", ".mcp.json", "go"])).stderr).toContain("--output-schema .mcp.json:");
  h.write({ ".hearth.json": DEEP });
  expect((await h.cli(["run", "go"])).stderr).toContain(".hearth.json nests over 200 deep");
});

test("front matter and log records that nest too deep are left out", async () => {
  for (const value of [nested(300), nested(15_000), "&self [*self]"]) {
    await expect(splitFrontMatter(`---\na: ${value}\n---\n`, "typed")).rejects.toThrow("its front matter");
  }
  for (const text of [nested(15_000), `${"- ".repeat(15_000)}a`]) expect(yamlFault(text).message).toContain("200 deep");
  expect(yamlFault(nested(200))).toBeUndefined();
  expect(parseObject(DEEP)).toBeUndefined();
});

test("a schema's pattern that backtracks is cut off", async () => {
  expect((await compileOutputSchema(COSTLY))({ name: NAME })).toContain("took too long");
  const { h, hearth, model } = await startSession();
  const tools = [{ name: "greet", description: "Greets.", inputSchema: COSTLY, run: () => "Hello." }];
  const session = await hearth.createSession({ cwd: h.project, tools });
  model.script(call("greet", { name: NAME }), "Done.");
  await session.send("go");
  expect(model.lastRequest.results).toMatchObject([{ ok: false, text: expect.stringContaining("took too long") }]);
});
