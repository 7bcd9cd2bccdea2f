import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, startHearth } from "../support/index.ts";

const importing = (path) => `export { thing } from "${path}";\n`;

const FORBIDDEN = {
  "protocol/a.ts": [importing("../tools/tool.ts"), "noRestrictedImports"],
  "tools/files/a.ts": [importing("../../daemon/main.ts"), "noRestrictedImports"],
  "tools/a.ts": [importing("../client/sdk/index.ts"), "noRestrictedImports"],
  "daemon/agent/a.ts": [importing("../../client/sdk/index.ts"), "noRestrictedImports"],
  "client/cli/a.ts": [importing("../../daemon/store/events.ts"), "noRestrictedImports"],
  "client/cli/commands/a.ts": [importing("../../../tools/tool.ts"), "noRestrictedImports"],
  "client/cli/b.ts": ['export const lazy = () => import("../../daemon/main.ts");\n', "noRestrictedImports"],
  "client/tui/a.ts": [importing("node:net"), "noRestrictedImports"],
  "client/sdk/a.ts": [importing("../cli/main.ts"), "noRestrictedImports"],
  "client/sdk/b.ts": [importing("../../daemon/main.ts"), "noRestrictedImports"],
  "client/core/a.ts": [importing("../sdk/index.ts"), "noRestrictedImports"],
  "client/core/b.ts": ['import { join } from "node:path";\nexport const path = join("a");\n', "noNodejsModules"],
  "client/core/c.ts": ["export const pid = process.pid;\n", "noRestrictedGlobals"],
  "tools/env.ts": ["export const path = process.env.PATH;\n", "noProcessEnv"],
  "daemon/agent/env.ts": ["export const path = process.env.PATH;\n", "noProcessEnv"],
  "daemon/agent/cwd.ts": ["export const folder = process.cwd();\n", "noJsRestrictedProperties"],
  "tools/hen.ts": ['import { egg } from "./egg.ts";\nexport const hen = () => egg;\n', "noImportCycles"],
  "tools/egg.ts": ['import { hen } from "./hen.ts";\nexport const egg = () => hen;\n', "noImportCycles"],
};

const ALLOWED = {
  "tools/files/fine.ts": importing("../../protocol/text.ts"),
  "daemon/agent/fine.ts": importing("../../tools/tool.ts"),
  "daemon/main.ts": "export const own = [process.env.PATH, process.cwd()];\n",
  "client/cli/fine.ts": importing("../sdk/index.ts"),
  "client/core/fine.ts": importing("../../protocol/text.ts"),
  "client/sdk/fine.ts": importing("node:net"),
};

test("the linter enforces the direction of imports, and that nothing is ambient", async () => {
  const sources = Object.fromEntries(Object.entries(FORBIDDEN).map(([path, [source]]) => [path, source]));
  const h = await startHearth({ files: { ...sources, ...ALLOWED, ".gitignore": "dist\n" } });
  cpSync(join(ROOT, "biome.json"), h.path("biome.json"));

  const biome = join(ROOT, "node_modules/@biomejs/biome/bin/biome");
  const { stdout } = await h.spawn(process.execPath, [biome, "lint", "--reporter=json"]).finished;

  const found = JSON.parse(stdout).diagnostics.map((fault) => `${fault.location.path} ${fault.category.split("/")[2]}`);
  const expected = Object.entries(FORBIDDEN).map(([path, [, rule]]) => `${path} ${rule}`);
  expect(found.sort()).toEqual(expected.sort());
});

test("the check of the structure finds cycles through types, floors out of order, crowded folders and Node in the core", async () => {
  const types = (path) => `import type { Thing } from "${path}";\n`;
  const crowd = Array.from({ length: 21 }, (_, index) => [`protocol/crowd/${index}.ts`, ""]);
  const files = {
    ...Object.fromEntries(crowd),
    "tools/text/hen.ts": types("./egg.ts"),
    "tools/text/egg.ts": types("./hen.ts"),
    "daemon/agent/loop.ts": "",
    "daemon/store/low.ts": types("../agent/loop.ts"),
    "client/core/core.ts": importing("../../protocol/socket.ts"),
    "protocol/socket.ts": importing("node:net"),
  };
  const h = await startHearth({ files });

  const script = join(ROOT, "scripts/check-structure.mjs");
  const { stderr, code } = await h.spawn(process.execPath, [script, h.project]).finished;

  expect(code).toBe(1);
  expect(stderr).toContain("A cycle of files:\n  tools/text/egg.ts imports tools/text/hen.ts");
  expect(stderr).toContain("daemon/store/low.ts imports daemon/agent/loop.ts, which is not below it.");
  expect(stderr).toContain("protocol/crowd holds 21 files.");
  expect(stderr).toContain("protocol/socket.ts imports node:net");
});
