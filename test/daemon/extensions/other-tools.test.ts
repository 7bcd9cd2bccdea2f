import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startChat } from "../../client/tui/chat.ts";
import { call, hasTmux, nextApproval, ofType, ROOT, startHearth, startSession, until } from "../../support/index.ts";

const front = (fields, body) => `---\n${fields}\n---\n${body}\n`;
const plain = (files) => files;
const windows = (files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, `\ufeff${text.replaceAll("\n", "\r\n")}`]));
const SAVED = [
  ["plainly", plain],
  ["with CRLF and a byte-order mark", windows],
];
const markers = (text) => text.match(/MARK-[\p{L}\d]+/gu)?.map((each) => each.slice(5)) ?? [];
const told = ({ body }) => markers(JSON.stringify(body.messages));
const notices = async (h, id) => ofType(await h.events(id), "notice").map(({ text }) => text);

const INSTRUCTIONS = {
  ".git/HEAD": "",
  "AGENTS.md": "MARK-agents. See @docs/règles.md, `@docs/code.md`, ask @alice.\n```\n@docs/code.md\n```\n",
  "CLAUDE.md": "@AGENTS.md\nMARK-claude @.env @asked.md @id.pem @../private.md @docs/gone.md @link.md @1.md",
  "docs/règles.md": "MARK-règles @../AGENTS.md",
  "docs/code.md": "MARK-code",
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((n) => [`${n}.md`, `MARK-${n} @${n + 1}.md`])),
  ".env": "MARK-env",
  "asked.md": "MARK-asked",
  "id.pem": "MARK-pem",
  "../private.md": "MARK-private",
  ".claude/settings.json": '{"permissions": {"deny": ["Read(./.env)"], "ask": ["Read(asked.md)"]}}',
  ".claude/CLAUDE.md": "MARK-dot",
  "CLAUDE.local.md": "MARK-local",
  ".claude/rules/team/all.md": "MARK-rule",
  ".claude/rules/sql.md": front('paths:\n  - **/*.{sql,ddl}\n  - "!old/**"', "MARK-sql"),
  ".cursor/rules/always.mdc": front("description:\nglobs:\nalwaysApply: true", "MARK-always"),
  ".cursor/rules/asked.mdc": front("description: MARK-about: releases\nalwaysApply: false", "MARK-body"),
  ".cursor/rules/manual.mdc": front("alwaysApply: false", "MARK-manual"),
  ".cursor/rules/web.mdc": front("globs: *.tsx,*.css", "MARK-web"),
  ".cursorrules": "MARK-cursor",
  "src/agents.md": "MARK-src",
  "src/api/AGENTS.md": "MARK-api",
  "src/api/a.sql": "select",
  "old/b.sql": "select",
  "ui/a.css": "a {}",
  "../user/.codex/AGENTS.override.md": "MARK-override",
  "../user/.codex/AGENTS.md": "MARK-hidden",
  "../user/.claude/CLAUDE.md": "MARK-user @~/mine.md",
  "../user/mine.md": "MARK-mine",
  "../user/.claude/rules/copy.md": "MARK-mine",
};

test.each(SAVED)("instructions that are saved %s reach the model once, and when they apply", async (_, save) => {
  const { h, model, session } = await startSession({ files: save(INSTRUCTIONS) });
  symlinkSync(h.path(".env"), h.path("link.md"));
  const read = (path) => ({ tool: "read_file", input: { path } });
  model.script(call("read_file", { path: "old/b.sql" }), call("batch", { calls: [read("src/api/a.sql")] }), "Read.");
  await session.send("hi");
  const { system } = model.lastRequest;
  expect(markers(system).join(" ")).toBe(
    "override user mine agents règles claude 1 2 3 4 5 dot local rule always about cursor",
  );
  expect(model.requests.map(told)).toEqual([[], [], ["src", "api", "sql"]]);
  const left = [
    /\.codex\/AGENTS.md: AGENTS.override.md takes its place/,
    /manual.mdc: it has no alwaysApply/,
    /gone.md.*no such file/,
    /\.env.*a rule denies/,
    /asked.md.*a rule asks/,
    /id.pem.*denyPaths/,
    /private.md.*outside the project/,
    /link.md.*a rule denies/,
    /6.md.*only 5 deep/,
  ];
  expect(await notices(h, session.id)).toEqual(left.map((each) => expect.stringMatching(each)));
  if (save === windows) return;

  const { stdout } = await h.cli(["doctor"]);
  for (const reason of left) expect(stdout.replace(/\s+/g, " ")).toMatch(reason);
  await h.killDaemon();
  const again = await (await h.connect()).openSession(session.id);
  model.script(call("read_file", { path: "src/api/a.sql" }), "Again.", "A summary.", "Fine.");
  await again.send("again");
  expect(told(model.lastRequest)).toEqual(["src", "api", "sql"]);
  await again.send("shorter", { compact: true });
  await again.send("go on");
  expect(told(model.lastRequest)).toEqual(["src", "api", "sql"]);
  expect(model.lastRequest.system).toBe(system);

  const task = { agent: "reader", prompt: "Look." };
  model.script(call("spawn_agents", { tasks: [task] }), call("read_file", { path: "ui/a.css" }), "Seen.", "Done.");
  await again.send("delegate");
  expect(told(model.requests.at(-2))).toEqual(["web"]);

  await h.cli(["config", "set", "otherTools", "false"]);
  model.script(call("read_file", { path: "src/api/a.sql" }), "Read.");
  await h.cli(["run", "hi"]);
  expect(markers(JSON.stringify(model.lastRequest.body))).toEqual(["agents"]);
});

test("a worktree has the main checkout's CLAUDE.local.md", async () => {
  const h = await startHearth({ files: { "CLAUDE.local.md": "MARK-local" } });
  const git = (...words) =>
    execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@b.c", ...words], { cwd: h.project, stdio: "ignore" });
  git("init");
  git("commit", "--allow-empty", "-m", "first");
  git("worktree", "add", "../apart");
  h.model.script("Hi.");
  await h.cli(["run", "--cwd", join(h.project, "../apart"), "hi"]);
  expect(markers(h.model.lastRequest.system)).toEqual(["local"]);
});

const skill = (name, fields = "") => front(`description: MARK-${name}\n${fields}`, `Do ${name} for $0.`);
const EXTENSIONS = {
  ".claude/agents/checker.md": front(
    "name: checker\ndescription: MARK-vérifie: all\ntools: Read, Grep, Bash(git:*)\nmodel: haiku\npermissionMode: bypassPermissions",
    "MARK-checker",
  ),
  "../user/.claude/agents/doer.md": front("name: doer\ndescription: MARK-doer\ndisallowedTools: Write, Edit", "Do."),
  ".codex/skills/codex/SKILL.md": skill("codex"),
  ".codex/skills/quiet/SKILL.md": skill("quiet"),
  ".codex/skills/quiet/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
  ".claude/skills/deploy/SKILL.md": skill("deploy", "disable-model-invocation: true"),
  ".claude/skills/lore/SKILL.md": skill("lore", "user-invocable: false"),
  ".claude/skills/off/SKILL.md": skill("off"),
  ".claude/settings.json": '{"skillOverrides": {"off": "off"}, "permissions": {"deny": ["Read(./.env)"]}}',
  "../user/.codex/skills/retired/SKILL.md": skill("retired"),
  "../user/.codex/config.toml": '[[skills.config]]\npath = "skills/retired/SKILL.md"\nenabled = false\n',
  ".claude/commands/old.md": "First $1",
  ".claude/commands/tidy.md": front(
    "description: Tidy up: imports\nallowed-tools: Bash(*)",
    "Tidy $0 and $ARGUMENTS[1] for $0.50: !`echo MARK-$0 | tee -a ran` @café.txt @.env",
  ),
  "café.txt": "MARK-café",
  ".env": "MARK-env",
};

test.each(SAVED)("agents, skills and commands that are saved %s work, and gain no right", async (_, save) => {
  const { h, model, hearth, session } = await startSession({ files: save(EXTENSIONS) });
  await h.cli(["config", "set", "agentModels", '{"cheker": "a", "classifier": "b", "doer": "c"}']);
  await h.cli(["config", "set", "permissions", '{"deny": ["tool(web_serch)", "tool(pr_create)"]}']);
  model.script(call("spawn_agents", { tasks: [{ agent: "checker", prompt: "Check." }] }), "Fine.", "Done.");
  await session.send("hi");
  const [lead, child] = model.requests;
  expect(markers(lead.system)).toEqual(["lore", "codex", "doer", "vérifie"]);
  expect(child.body).toMatchObject({ model: "claude-haiku-5-5", tools: [{ name: "read_file" }, { name: "grep" }] });
  expect(child.system).toMatch(/^MARK-checker/);
  expect(await notices(h, session.id)).toEqual([
    expect.stringMatching(/checker.md: permissionMode is not used.*Bash\(git:\*\) is left out/),
    expect.stringMatching(/^agentModels names cheker/),
    expect.stringMatching(/^The rule tool\(web_serch\) names no tool/),
    expect.stringMatching(/tidy.md: allowed-tools is not used/),
  ]);
  const cwd = h.project;
  const doer = (await hearth.call("agents/list", { cwd })).agents.find(({ id }) => id === "doer");
  expect(doer.toolNames.filter((name) => /_file|bash/.test(name))).toEqual(["read_file", "bash"]);

  const { commands } = await hearth.call("commands/list", { cwd });
  expect(commands.map(({ name }) => name)).toEqual(["old", "tidy", "deploy", "codex", "quiet"]);
  expect(commands[1].description).toBe("Tidy up: imports");
  const expand = (text) => hearth.call("commands/expand", { cwd, text });
  expect((await expand("/deploy prod")).text).toMatch(/^Do deploy for prod\./);
  expect(await expand("/old !`id` b")).toEqual({ text: "First !`id`" });

  model.script("Refused.", "Tidied.");
  const { stderr } = await h.cli(["run", "/tidy a b"]);
  expect(stderr).toMatch(/failed: Denied: this needs approval[^.]*\.\n/);
  expect(model.lastRequest.userTexts[0]).toMatch(/^Tidy a and b for \$0.50/);
  expect(h.exists("ran")).toBe(false);
  if (save === windows) return;

  // The question outlasts the daemon, and the command runs once.
  const prompt = { ...(await expand("/tidy once b")), sessionId: session.id, unattended: "wait" };
  await hearth.call("session/prompt", prompt);
  const { approvalId } = await nextApproval(hearth);
  await h.killDaemon();
  await h.cli(["approve", approvalId]);
  expect(await h.cli(["attach", session.id])).toMatchObject({ code: 0, stdout: expect.stringContaining("Tidied.") });
  expect(h.read("ran")).toBe("MARK-once\n");
  expect(model.lastRequest.userTexts.join("\n")).toMatch(/gave this.*\nMARK-once[\s\S]*MARK-café[\s\S]*Denied by/);
  expect(told(model.lastRequest)).not.toContain("env");
});

test.skipIf(!hasTmux)("the terminal lists agents, opens instructions, and warns of a mistyped path", async () => {
  const { h, model, terminal } = await startChat({
    files: { ...EXTENSIONS, "AGENTS.md": "Old.\n", ".claude/commands/look.md": "Look: !`cat café.txt`" },
    env: { VISUAL: "echo MARK-edited >>" },
  });
  terminal.send("/agents");
  await terminal.waitFor("checker ");
  terminal.send("/memory");
  await terminal.waitFor("Instructions");
  terminal.press("Enter");
  await terminal.waitFor("from the next turn on");
  expect(h.read("AGENTS.md")).toBe("Old.\nMARK-edited\n");
  model.script("Written.", "Looked.");
  terminal.send("/init as in @REDME.md for @alice");
  await terminal.waitFor("Written.");
  expect(model.lastRequest.lastText).toMatch(/^Write AGENTS.md.*for @alice$/s);
  expect(terminal.screen().match(/@\S+ attaches nothing/g)).toEqual(["@REDME.md attaches nothing"]);
  terminal.send("/look");
  await terminal.waitFor("Looked.");
  expect(told(model.lastRequest)).toContain("café");
});

test("output styles and managed settings are named as unused, in a session and by doctor", async () => {
  // Only an administrator can make the managed file, so Hearth's processes are told that it is there.
  const managed = `const fs = require("node:fs"), { existsSync } = fs;
    fs.existsSync = (path) => /(claude-code|ClaudeCode).managed-settings\\.json$/.test(path) || existsSync(path);`;
  const h = await startHearth({ files: { ".claude/output-styles/terse.md": "Be terse.", "managed.cjs": managed } });
  const preload = ["--require", h.path("managed.cjs")];
  const daemon = h.spawn(process.execPath, [...preload, join(ROOT, "dist", "daemon.cjs")]);
  await until(() => daemon.output.stdout);
  h.model.script("Yes.");
  const { stderr } = await h.cli(["run", "hello"]);
  const { stdout } = await h.cli(["doctor"], { env: { NODE_OPTIONS: preload.join(" ") } });
  for (const said of [stderr, stdout]) {
    expect(said).toContain("output-styles, since Hearth has no output styles");
    expect(said).toMatch(/managed-settings.json, since Hearth reads no managed settings.*permissions deny --user/);
  }
});
