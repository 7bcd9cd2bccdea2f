// The real CLI, daemon and tools fix a bug in a temporary project. Only the model is scripted.
// Given the path of a single executable, it runs that and not dist/.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { importSource, root } from "./import-source.mjs";

if (process.argv.includes("--web")) {
  await (await import("./demo-web.mjs")).showPage(process.argv.slice(2).filter((word) => word !== "--web"));
  process.exit();
}

const cli = process.argv[2] ? [resolve(process.argv[2])] : [process.execPath, join(root, "dist", "hearth.cjs")];

const { minimalEnv } = await importSource("protocol/environment.ts");
const { ScriptedModel } = await importSource("test/support/model.ts");
const { FILES, PROMPT, REPLIES } = await importSource("test/support/sample-project.ts");

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "hearth-demo-")));
const cwd = join(scratch, "project");
const model = await ScriptedModel.start();
const env = {
  ...minimalEnv(process.env),
  TERM: process.env.TERM,
  NO_COLOR: process.env.NO_COLOR,
  HEARTH_HOME: join(scratch, "state"),
  ANTHROPIC_API_KEY: "no-key-is-needed",
  ANTHROPIC_BASE_URL: model.url,
};

async function run([file, ...args], stdio = "ignore") {
  const [code] = await once(spawn(file, args, { cwd, env, stdio }), "exit");
  return code ?? 1;
}

// Ctrl-C reaches the CLI too. This process stays to clean up after it.
process.on("SIGINT", () => {});

try {
  for (const [path, content] of Object.entries(FILES)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content);
  }
  model.script(...REPLIES);
  console.log("The model in this demo is scripted: its replies and token counts are made up, and no key is used.");
  console.log("The daemon, the tools, the edit and the test runs are real, in a temporary project.\n");
  console.log(`$ hearth run --yolo "${PROMPT}"\n`);
  process.exitCode = await run([...cli, "run", "--yolo", PROMPT], ["ignore", "inherit", "inherit"]);

  const passes = (await run([process.execPath, "--test"])) === 0;
  console.log(`\nChecked outside Hearth: the project's tests ${passes ? "pass" : "still fail"}.`);
  if (!passes) process.exitCode ||= 1;
} finally {
  await run([...cli, "daemon", "stop"]);
  await model.close();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}
