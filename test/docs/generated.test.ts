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
  const h = await startHearth();
  h.model.script("Hello.");
  expect(await h.cli(["run", "Say hello."])).toMatchObject({ code: 0 });
  const offered = h.model.lastRequest.body.tools.map((tool) => ({ ...tool, inputSchema: tool.input_schema }));
  const { tools } = await (await h.connect()).call("tools/list", { cwd: h.path(".") });
  await matches("tools", toolsPage(tools, offered));
});
