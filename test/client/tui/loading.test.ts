import { expect, test } from "vitest";
import { hasTmux, startHearth } from "../../support/index.ts";
import { openChat } from "./chat.ts";

// Reports whether any code that the process read draws on a terminal, which takes bracketed paste or a highlighter.
const PROBE = `const fs = require("node:fs");
const read = fs.readFileSync;
let code = "";
fs.readFileSync = (file, options) => {
  const content = read(file, options);
  if (/\\.c?js$/.test(file)) code += content;
  return content;
};
process.on("exit", () => {
  console.error("SDK loaded:", code.includes("session/subscribe"));
  console.error("zod loaded:", code.includes("ZodError"));
  console.error("UI loaded:", /\\?2004h|lowlight/.test(code));
});`;

test("run and batch load neither zod nor any of the terminal UI", async () => {
  const h = await startHearth({ files: { "probe.cjs": PROBE } });
  await h.cli(["daemon", "start"]);
  const env = { NODE_OPTIONS: `--require ${h.path("probe.cjs")}` };
  h.model.script("Hello.");
  for (const args of [
    ["run", "hi"],
    ["batch", "read:probe.cjs"],
  ])
    expect(await h.cli(args, { env })).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("SDK loaded: true\nzod loaded: false\nUI loaded: false"),
    });
  if (hasTmux) {
    const terminal = await openChat(h, [], { env });
    terminal.press("C-d");
    await terminal.waitFor("UI loaded: true");
  }
});
