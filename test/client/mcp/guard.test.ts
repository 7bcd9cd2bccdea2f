import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, PATIENT, ROOT, startHearth } from "../../support/index.ts";

const FILES = {
  "a.txt": "one\nf(x)\nstd::vector\n",
  "it's: odd.txt": "quoted\n",
  "@-": "at\n",
  "src/b.ts": "let two;\n",
  "tls.pem": "",
  "../above.txt": "",
};

const BLOCKED = {
  "cat a.txt": "hearth batch 'read:a.txt'",
  "cat -n a.txt ./src/b.ts": "hearth batch 'read:a.txt' 'read:src/b.ts'",
  "cat @-": "hearth batch 'read:./@-'",
  "head a.txt && tail -3 a.txt; ls": "hearth batch 'head:a.txt:10' 'tail:a.txt:3' 'ls'",
  "sed -n '2,3p' a.txt": "hearth batch 'read:a.txt:2:2'",
  "ls -a src": "hearth batch 'ls:src'",
  "tree -L 2": "hearth batch 'tree::2'",
  "find src -name '*.ts'": "hearth batch 'glob:*.ts:src'",
  "grep -rn 'one\\|f(x)' .": "hearth batch 'grep:one|f\\(x\\)'",
  "grep -E 'one|two' a.txt": "hearth batch 'grep:one|two:a.txt'",
  "rg std::vector": `printf %s '{"pattern":"std::vector"}' | hearth batch grep:@-`,
  "rg -i ONE -g '*.txt'": `printf %s '{"pattern":"ONE","glob":"*.txt","ignore_case":true}' | hearth batch grep:@-`,
  "git status -sb": "hearth batch 'git-status'",
  "git log --oneline -3": "hearth batch 'git-log::::3'",
  "git diff --cached && git diff HEAD": "hearth batch 'git-diff:staged' 'git-diff'",
  'cat "it\'s: odd.txt"': `printf %s '{"path":"it'\\''s: odd.txt"}' | hearth batch read:@-`,
};

const ALLOWED = [
  ...[
    "cat",
    "cat -",
    "cat -A a.txt",
    "cat gone.txt",
    "cat src",
    "cat tls.pem",
    "cat ../above.txt",
    "cat out.txt",
    "cat ''",
  ],
  ...[
    "cat a.txt | wc",
    "cat a.txt | grep one a.txt",
    "cat a.txt > b",
    "cat a.txt >/dev/null",
    "cat a.txt &",
    "cat <<E\nE",
  ],
  ...[
    "cat $F",
    "cat *.txt",
    "cat 'a.txt",
    "A=1 cat a.txt",
    "command cat a.txt",
    "cd src && cat b.ts",
    "cat a.txt; make",
  ],
  ...["tail -f a.txt", "tail -n +2 a.txt", "head -n -1 a.txt", "head -c 3 a.txt", "sed -i 1d a.txt", "sed 1p a.txt"],
  ...["sed -n 3,1p a.txt", "ls -l", "ls a.txt", "find . -name src", "find . -name '*.ts' -delete", "find . -type d"],
  ...[
    "grep one",
    "grep -v one a.txt",
    "grep -e a -e b a.txt",
    "grep '\\(a\\)\\1' a.txt",
    "grep '*a' a.txt",
    "grep 'a$b' a.txt",
  ],
  ...["grep one src", "rg -l one", "rg one ..", "constructor", "git push"],
  ...["git diff", "git log -1", "git log -p", "git status --porcelain", "git -C src status"],
];

const event = (h, tool_name, tool_input, more = {}) =>
  JSON.stringify({ session_id: "s", hook_event_name: "PreToolUse", cwd: h.project, tool_name, tool_input, ...more });

/** A shell in which `hearth` is the built program. */
const shell = (h, script, options) =>
  h.spawn("sh", ["-c", `hearth() { "$CLI" "$@"; }; ${script}`], {
    ...options,
    env: { CLI, ...options?.env },
  }).finished;

test("a command is blocked only for an op that does its job", async () => {
  const h = await startHearth({ files: FILES });
  symlinkSync("../above.txt", h.path("out.txt"));
  const judge = async (command) => (await h.run([{ tool: "guard", input: { command } }]))[0].text;

  expect(await judge("git status")).toMatch(/^Allowed\. /);
  await shell(
    h,
    "git init -q && git add a.txt && git -c user.name=T -c user.email=t@example.com commit -qm one && git add src",
  );
  for (const command of ALLOWED) expect(await judge(command), command).toMatch(/^Allowed\. /);
  const { tools } = await (await h.connect()).call("tools/list", { cwd: h.project });
  for (const [command, op] of Object.entries(BLOCKED)) {
    const text = await judge(command);
    expect(text, command).toContain(`Or in the shell: ${op}\n`);
    const [, tool, json] = /MCP tool (\w+) with (.*)/.exec(text);
    expect(["batch", ...tools.map(({ name }) => name)]).toContain(tool);
    const results = await h.run(tool === "batch" ? JSON.parse(json).calls : [{ tool, input: JSON.parse(json) }]);
    expect(
      results.filter(({ ok, text }) => !ok || text.startsWith("No ")),
      command,
    ).toEqual([]);
  }
  expect((await shell(h, Object.values(BLOCKED).at(-1))).stdout).toContain("quoted");
  expect((await h.cli(["batch", "guard:rg a:b"])).stdout).toContain("Blocked. ");
});

test("the plugin's hook denies or says nothing, and doctor knows of it", async () => {
  const h = await startHearth({ files: FILES });
  const marketplace = join(ROOT, "client/editors/claude-code");
  const json = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
  const { name, owner, plugins } = json(marketplace, ".claude-plugin/marketplace.json");
  const plugin = join(marketplace, plugins[0].source);
  const manifest = json(ROOT, "package.json");
  expect([owner.name, manifest.files]).toEqual(["Hearth", expect.arrayContaining(["client/editors/claude-code"])]);
  expect(json(plugin, ".claude-plugin/plugin.json")).toMatchObject({
    name: plugins[0].name,
    version: manifest.version,
  });
  expect(json(plugin, ".mcp.json")).toEqual({ mcpServers: { hearth: { command: "hearth", args: ["mcp"] } } });
  const { PreToolUse, SessionStart } = json(plugin, "hooks/hooks.json").hooks;
  const hint = await shell(h, SessionStart[0].hooks[0].command, { env: { CLAUDE_PLUGIN_ROOT: plugin } });
  expect(hint.stdout).toContain("batch");

  const hook = async (stdin, env: object = PATIENT) => {
    const { code, stdout } = await shell(h, PreToolUse[0].hooks[0].command, {
      stdin,
      env: { ...env, CLAUDE_PROJECT_DIR: h.project },
    });
    expect(code).toBe(0);
    return stdout && JSON.parse(stdout);
  };
  const cat = event(h, "Bash", { command: "cat b.ts" }, { cwd: h.path("src") });
  expect([await hook(cat), await h.daemonPid()]).toEqual(["", undefined]);

  await h.run([{ tool: "guard", input: { command: "ls" } }]);
  expect(await hook(cat)).toEqual({
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: "deny",
      permissionDecisionReason: expect.stringContaining(`hearth batch 'cwd:${h.project}' 'read:src/b.ts'`),
    },
  });
  for (const stdin of ["", "null", event(h, "Bash", 7), event(h, "Bash", { command: "make" })])
    expect(await hook(stdin)).toBe("");

  const pid = await h.daemonPid();
  process.kill(pid, "SIGSTOP");
  expect(await hook(cat, {}).finally(() => process.kill(pid, "SIGCONT"))).toBe("");

  const hearth = await h.connect({ role: "agent" });
  const judge = (tool, input) => hearth.call("guard/judge", { cwd: h.project, tool, input });
  const file_path = h.path("a.txt");
  expect((await judge("Read", { file_path })).blocks).toBe(false);
  h.write({ ".hearth.json": '{"guard": "all"}' });
  for (const [tool, input, reason] of [
    ["Read", { file_path, limit: 2 }, 'read_file with {"path":"a.txt","limit":2}'],
    ["Glob", { pattern: "**/*.ts" }, 'glob with {"pattern":"**/*.ts"}'],
    ["Grep", { pattern: "x", output_mode: "content", "-i": true }, 'grep with {"pattern":"x","ignore_case":true}'],
    ["Edit", { file_path, old_string: "a", new_string: "b" }, "edit_file"],
    ["Write", { file_path: h.path("new.txt"), content: "" }, "write_file"],
  ]) {
    expect(tool).toMatch(new RegExp(PreToolUse[0].matcher));
    expect(await judge(tool, input)).toEqual({ blocks: true, reason: expect.stringContaining(reason) });
  }
  expect((await judge("Grep", { pattern: "x", output_mode: "count" })).blocks).toBe(false);

  const doctor = async () => /guard +(.*)/.exec((await h.cli(["doctor"])).stdout)[1];
  h.write({
    [join(h.userHome, ".claude/settings.json")]: JSON.stringify({
      enabledPlugins: { [`${plugins[0].name}@${name}`]: true },
    }),
  });
  expect(await doctor()).toContain("active for shell commands and file tools");
  h.write({ ".hearth.json": '{"guard": "off"}' });
  expect([await hook(cat), await doctor()]).toEqual([
    "",
    expect.stringContaining("not active: the setting guard is off"),
  ]);
});
