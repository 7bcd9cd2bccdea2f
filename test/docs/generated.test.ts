import { expect, test } from "vitest";
import { startHearth } from "../support/index.ts";
import { cliPage } from "./cli-page.ts";
import { settingsPage } from "./settings-page.ts";
import { toolsPage } from "./tools-page.ts";

const matches = (name, text) =>
  expect(text, "The code has changed: run `npm run generate`").toMatchFileSnapshot(`../../docs/reference/${name}.md`);

test("the generated page of commands matches their tables", async () => {
  await matches("cli", await cliPage());
});

test("the generated page of settings matches their schema", async () => {
  await matches("settings", settingsPage());
});

test("the generated page of tools matches what the daemon offers", async () => {
  // A tool is offered only where it can work. Neither server is started.
  const languageServers = { any: { command: ["true"], extensions: { ".any": "any" } } };
  const h = await startHearth({ config: { languageServers, mcpServers: { any: { command: "true" } } } });
  expect(await h.cli(["trust", "--yes"])).toMatchObject({ code: 0 });
  const hearth = await h.connect();
  const { id: sessionId } = await hearth.createSession({ cwd: h.project });
  h.model.script("Hello.");
  await hearth.call("session/prompt", { sessionId, text: "Say hello.", unattended: "wait" });
  await h.model.request(0);
  const offered = h.model.lastRequest.body.tools.map((tool) => ({ ...tool, inputSchema: tool.input_schema }));
  const { tools } = await hearth.call("tools/list", { cwd: h.path(".") });
  await matches("tools", toolsPage(tools, offered));
});
