// The task's test runs time themselves, inside each agent's run, so that their length is never taken for the agent's.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { quote } from "../../../tools/system-shell.ts";
import type { Span } from "./spans.ts";

/** Fills `bin` with an `npm` that notes each run, and with the ripgrep that all agents search with. */
export function timedNpm(bin: string): { takeRuns(): (Span & { code: number })[] } {
  const log = join(bin, "runs");
  const script = [
    "#!/bin/bash",
    "from=$EPOCHREALTIME",
    `PATH=${quote(dirname(process.execPath))}:/usr/bin:/bin npm_config_update_notifier=false npm "$@"`,
    "code=$?",
    `echo "$from $EPOCHREALTIME $code" >> ${quote(log)}`,
    "exit $code",
  ];
  mkdirSync(bin);
  writeFileSync(join(bin, "npm"), script.join("\n"), { mode: 0o755 });
  symlinkSync(rgPath, join(bin, "rg"));
  writeFileSync(log, "");
  return {
    takeRuns() {
      const lines = readFileSync(log, "utf8").split("\n").filter(Boolean);
      writeFileSync(log, "");
      const numbers = lines.map((line) => line.split(" ").map(Number));
      return numbers.map(([from, to, code]) => ({ from: from * 1000, to: to * 1000, code }));
    },
  };
}
