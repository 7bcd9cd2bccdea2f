import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Finding } from "../../../protocol/content/checkup.ts";
import { messageOf } from "../../../protocol/errors.ts";
import { defineCommand, EXIT } from "../../args/command.ts";
import { printableLine } from "../../display/printable.ts";
import { styleFor } from "../../display/style.ts";
import { print, printJson } from "../io/output.ts";
import { withinSeconds } from "../steps/frozen-daemon.ts";

/** The daemon may have to start first. */
const PATIENCE_SECONDS = 10;

export const command = defineCommand({
  usage: "hearth doctor [--json]",
  details: "It asks the provider only for its list of models, and exits with 1 if a check fails.",
  example: "hearth doctor",
  flags: { json: { about: "Print JSON" } },
  words: [0, 0],
  async run(_words, { json }) {
    const checks = [await checkDaemon(), ...(await checkTheRest())];
    const ok = checks.every(({ status }) => status !== "failed");
    if (json) printJson({ ok, checks });
    else show(checks);
    return ok ? EXIT.done : EXIT.failed;
  },
});

async function checkDaemon(): Promise<Finding> {
  try {
    const { pid, version } = await withinSeconds(PATIENCE_SECONDS, (hearth) => hearth.call("daemon/status", {}));
    return { check: "daemon", status: "ok", detail: `running, pid ${pid}, version ${version}` };
  } catch (error) {
    return { check: "daemon", status: "failed", detail: `${messageOf(error)} See also \`hearth daemon logs\`.` };
  }
}

async function checkTheRest(): Promise<Finding[]> {
  const { stdout } = await promisify(execFile)(process.execPath, [join(import.meta.dirname, "doctor.cjs")]);
  return JSON.parse(stdout);
}

function show(checks: Finding[]): void {
  const style = styleFor(process.stdout);
  const marks = { ok: style.green("✓"), warning: style.yellow("!"), failed: style.red("✗"), skipped: style.dim("-") };
  const width = Math.max(...checks.map(({ check }) => check.length));
  for (const { check, status, detail } of checks) {
    const lines = detail.split("\n").map(printableLine);
    print(`${marks[status]} ${check.padEnd(width)}  ${lines.join(`\n${" ".repeat(width + 4)}`)}`);
  }
}
