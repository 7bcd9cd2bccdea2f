import { chmodSync } from "node:fs";
import { delimiter } from "node:path";
import { expect, test } from "vitest";
import { COMMANDS } from "../../../client/cli/commands.ts";
import { CLI, hasProgram, hasTmux, startHearth } from "../../support/index.ts";

const SHELLS = {
  bash: { start: ["bash", "--norc"], load: 'eval "$(hearth completions bash)"' },
  zsh: { start: ["zsh", "-f"], load: 'autoload compinit; compinit -uD; eval "$(hearth completions zsh)"' },
  fish: { start: ["fish", "--no-config"], load: "set fish_autosuggestion_enabled 0; hearth completions fish | source" },
};

for (const [shell, { start, load }] of Object.entries(SHELLS)) {
  test.skipIf(!hasTmux || !hasProgram(shell))(`Tab completes in ${shell}`, async () => {
    const h = await startHearth({
      files: { "bin/hearth": `#!/bin/sh\nexec node '${CLI}' "$@"\n`, "zebra.png": "", load: `${load}; echo loaded\n` },
    });
    chmodSync(h.path("bin/hearth"), 0o755);
    const session = await (await h.connect()).createSession({ cwd: h.project });
    await session.update({ title: "a: $(title)" });
    const terminal = h.terminalRunning(["env", `PATH=${h.path("bin")}${delimiter}${h.env.PATH}`, ...start]);
    terminal.type("source ./load\n");
    await terminal.waitFor("loaded");
    for (const [typed, completed] of [
      ["hearth doc", "hearth doctor"],
      ["hearth --eff", "hearth --effort"],
      ["hearth chat -e xh", "hearth chat -e xhigh"],
      ["hearth daemon --json stat", "hearth daemon --json status"],
      ["hearth session fork ", `hearth session fork ${session.id.slice(0, 6)}`],
      ["hearth run zeb", "hearth run zebra.png"],
    ]) {
      terminal.type(`\x15${typed}\t`);
      await terminal.waitFor(completed);
    }
  });
}

test("every command has --help with an example, and neither that nor a Tab starts the daemon", async () => {
  const h = await startHearth();
  await Promise.all(
    Object.keys(COMMANDS).map(async (name) => {
      const { code, stdout } = await h.cli([name, "--help"]);
      expect([code, stdout], name).toEqual([0, expect.stringMatching(/^Usage: hearth.*\nExample:\n.*hearth /s)]);
    }),
  );
  expect(await h.cli(["completions", "bash", "--word=", "--", "attach"])).toMatchObject({ code: 0, stdout: "" });
  expect(await h.cli(["completions", "csh"])).toMatchObject({ code: 2, stdout: "" });
  expect(await h.daemonPid()).toBeUndefined();
});
