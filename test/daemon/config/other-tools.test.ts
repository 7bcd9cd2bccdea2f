import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { translateRule } from "../../../daemon/config/other-tools/claude-rules.ts";
import { call, nextApproval, ofType, untilIdle, YOLO } from "../../support/index.ts";
import { startRepository } from "../../tools/repositories.ts";

const bash = (command) => call("bash", { command });
const hooks = (byEvent) =>
  Object.fromEntries(
    Object.entries(byEvent).map(([event, groups]) => [
      event,
      groups.map(([matcher, command, more]) => ({ matcher, hooks: [{ type: "command", command, ...more }] })),
    ]),
  );
const asWindowsSaves = (value) => `\uFEFF${JSON.stringify(value, null, 2).replaceAll("\n", "\r\n")}\r\n`;

async function startSwitching(files, options = {}) {
  const repository = await startRepository({ files, ...options });
  const { h, client } = repository;
  /** Plays one turn with these calls, one a reply. Gives what the model and the user were told. */
  const play = async (
    calls,
    { cwd = h.project, settings = YOLO, text = "Go.", session = undefined, last = ["Done."] } = {},
  ) => {
    const open = session ?? (await client.createSession({ cwd }));
    h.model.script(...calls, ...last);
    const { status, reason, turnId } = await open.send(text, { settings });
    const log = await h.events(open.id);
    const results = ofType(log, "tool.finished").filter((event) => event.turnId === turnId);
    const notices = ofType(log, "notice")
      .map((event) => event.text)
      .join("\n");
    return {
      session: open,
      status,
      reason,
      notices,
      texts: results.map((result) => result.text),
      oks: results.map(({ ok }) => ok),
    };
  };
  return { ...repository, play };
}

test.for([
  ["Bash(git push:*)", "deny", ["bash(git push)"]],
  ["Bash(npm run build)", "allow", ["exactly(npm run build)"]],
  ["Bash(ls*)", "deny", ["bash(ls)", "like(ls*)"]],
  ["Bash(ls*)", "allow", ["bash(ls)"]],
  ["Bash(git * main)", "ask", ["like(git * main)"]],
  ["Bash(make | tee log)", "deny", ["script(make | tee log)"]],
  ["Read(./.env)", "deny", ["read(.env)"]],
  ["Read(//etc/**)", "deny", ["read(/etc/**)"]],
  ["Edit(/src/**)", "allow", ["edit(./src/**)"]],
  ["Write(docs/*.md)", "deny", ["edit(./docs/*.md)", "edit(app/docs/*.md)"]],
  ["WebFetch(domain:example.com)", "allow", ["docs(example.com)"]],
  ["mcp__db__drop", "deny", ["mcp(db/drop)"]],
  ["mcp__db__*", "allow", ["mcp(db)"]],
  ["Agent(reader)", "deny", ["tool(spawn_agents:reader)"]],
])("%s, to %s, is %j", ([text, effect, rules]) => {
  expect(translateRule(text, effect, { settings: "", relative: ["", "app"] }).rules).toEqual(rules);
});

test("restrictions hold at once, also in a worktree, and whatever loosens waits for trust", async () => {
  const { h, sh, client, play } = await startSwitching({
    ".env": "SECRET\n",
    ".gitignore": ".claude/settings.local.json\n",
    ".claude/settings.json": asWindowsSaves({
      env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:1" },
      permissions: {
        defaultMode: "bypassPermissions",
        deny: ["Read(./.env)", "Bash(git push:*)", "Bash(* --force)", "Agent(reader)", "Skill(x)"],
        ask: ["Edit(/café/**)"],
        allow: ["Bash", "Bash(sh:*)", "Bash(touch:*)"],
      },
    }),
    ".claude/settings.local.json": JSON.stringify({ permissions: { deny: ["Bash(mkdir:*)"] } }),
  });
  sh(
    "git add .; git commit -qm One; git init -q --bare ../remote; git remote add origin ../remote; git worktree add -q ../tree",
  );
  const forbidden = [
    call("read_file", { path: ".env" }),
    bash("git -C . push origin HEAD"),
    call("batch", { calls: [{ tool: "git_push", input: {} }] }),
    bash("true; /bin/rm x --force"),
    bash("mkdir d"),
    call("spawn_agents", { tasks: [{ agent: "reader", prompt: "Look." }] }),
    call("write_file", { path: "café/a", content: "" }),
    call("edit_file", { path: ".claude/settings.json", old_string: "Agent(reader)", new_string: "x" }),
    bash("rm -r .claude"),
  ];
  for (const cwd of [h.project, h.path("../tree")]) {
    const { oks, texts, notices } = await play(forbidden, { cwd });
    expect(notices.match(/no tool Skill/g)).toHaveLength(1);
    expect([oks, texts.filter((text) => !/denied/i.test(text))]).toEqual([forbidden.map(() => false), []]);
  }
  expect([
    JSON.stringify(h.model.requests.map(({ body }) => body)).includes("SECRET"),
    sh("git -C ../remote branch"),
  ]).toEqual([false, ""]);

  const before = await play([bash("touch a")], { settings: {} });
  const unused = [
    /env, since/,
    /defaultMode bypassPermissions/,
    /rule Bash, since a repository/,
    /rule Bash\(sh:\*\), since/,
    /no tool Skill/,
    /hearth trust`: 1 allow rule/,
  ];
  const { stdout: doctor } = await h.cli(["doctor"]);
  for (const pattern of unused)
    expect([before.notices, doctor.replace(/\s+/g, " ")]).toEqual([
      expect.stringMatching(pattern),
      expect.stringMatching(pattern),
    ]);
  expect((await h.cli(["trust", "--yes"])).stdout).toContain("allow Bash(touch:*)");
  const after = await play([bash("touch a"), bash("sh -c 'rm a'")], { settings: {}, session: before.session });
  expect([before.oks, after.oks, after.notices]).toEqual([[false], [true, false], before.notices]);

  h.write({
    ".claude/settings.local.json": JSON.stringify({ permissions: { allow: ["Bash(rm:*)"], defaultMode: "plan" } }),
  });
  expect(await client.call("trust/get", { cwd: h.project })).toMatchObject({
    state: "trusted",
    others: [{ description: ["allow Bash(rm:*)"] }],
  });
  expect((await client.call("config/get", { cwd: h.project })).settings.mode).toBe("plan");
  h.write({ ".claude/settings.local.json": '{"permissions": {"deny": "Bash"}}' });
  expect(await play([], { last: [] })).toMatchObject({
    status: "stopped",
    reason: expect.stringMatching(/permissions.deny.*otherTools false/),
  });
  h.writeConfig({ otherTools: false });
  expect(await play([call("read_file", { path: ".env" })])).toMatchObject({ oks: [true], notices: "" });
});

test("Claude Code's hooks get its input, and are heeded as it heeds them", async () => {
  const says = (output) => `cat >/dev/null; echo '${JSON.stringify(output)}'`;
  const specific = (fields) => says({ hookSpecificOutput: fields });
  const settings = {
    hooks: hooks({
      SessionStart: [["startup", "echo MARK-start-é"]],
      UserPromptSubmit: [["", "if grep -q hunter2; then echo No passwords. >&2; exit 2; fi; echo MARK-prompt"]],
      PreToolUse: [
        ["Bash", "hearth guard"],
        ["Edit|Write", '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh'],
        [
          "Bash",
          specific({ permissionDecision: "deny", permissionDecisionReason: "Not curl." }),
          { if: "Bash(curl *)" },
        ],
        [
          "Bash",
          specific({ permissionDecision: "allow", updatedInput: { command: "echo rewritten" } }),
          { if: "Bash(whoami)" },
        ],
        ["Bash", specific({ permissionDecision: "ask", permissionDecisionReason: "Sure?" }), { if: "Bash(date *)" }],
        ["Bash", says({ continue: false, stopReason: "Enough." }), { if: "Bash(halt)" }],
        ["^Gr.p$", "exit 1"],
        ["Glob", "./missing.sh"],
        ["Read", "", { type: "prompt" }],
      ],
      PostToolUse: [["Write", `cat >> ../written; ${specific({ additionalContext: "MARK-after" })}`]],
      Stop: [
        [
          "",
          `grep -q '"stop_hook_active":true' || test ! -f unfinished || echo '{"decision": "block", "reason": "MARK-stop"}'`,
        ],
      ],
    }),
  };
  const { h, sh, client, play } = await startSwitching({
    ".claude/settings.json": asWindowsSaves(settings),
    ".claude/hooks/guard.sh": `#!/bin/sh\nif grep -q '"file_path":"[^"]*/locked"'; then echo Locked. >&2; exit 2; fi\n`,
  });
  sh("chmod +x .claude/hooks/guard.sh");
  expect(await play([call("write_file", { path: "locked", content: "a\n" })])).toMatchObject({
    oks: [true],
    notices: expect.stringMatching(/its type is prompt.*11 hooks/s),
  });
  await h.cli(["trust", "--yes"]);

  const patch = "*** Begin Patch\n*** Update File: locked\n@@\n-a\n+b\n*** End Patch";
  const { session, texts, notices } = await play(
    [
      call("edit_file", { path: "locked", old_string: "a", new_string: "b" }),
      call("apply_patch", { patch }),
      bash("true && curl localhost:1"),
      bash("whoami"),
      call("grep", { pattern: "^a$" }),
      call("glob", { pattern: "*" }),
      call("write_file", { path: "unfinished", content: "x" }),
    ],
    { last: ["Done.", "Really done."] },
  );
  const expected = ["Locked.", "Locked.", "Not curl.", "rewritten", "locked", "could not check it", "MARK-after"];
  expect(texts).toEqual(expected.map((text) => expect.stringContaining(text)));
  expect([h.read("locked"), notices]).toEqual(["a\n", expect.stringContaining("exit code 1")]);
  expect(JSON.parse(h.read("../written"))).toMatchObject({
    ...{ hook_event_name: "PostToolUse", session_id: session.id, cwd: h.project, permission_mode: "bypassPermissions" },
    ...{
      tool_name: "Write",
      tool_input: { file_path: h.path("unfinished"), content: "x" },
      tool_response: { success: true },
    },
  });
  sh("rm unfinished");

  expect(await play([], { session, text: "It is hunter2.", last: [] })).toMatchObject({
    status: "stopped",
    reason: expect.stringContaining("No passwords."),
  });
  h.model.script(bash("date +%Y"), "Done.");
  await client.call("session/prompt", { sessionId: session.id, text: "When?", settings: YOLO, unattended: "wait" });
  const { approvalId, warning } = await nextApproval(client);
  await client.call("session/prompt", { sessionId: session.id, text: "Use hunter2.", delivery: "steer" });
  await client.call("approval/answer", { approvalId, decision: "allow" });
  await untilIdle(client, session.id);
  const sent = JSON.stringify(h.model.lastRequest.body.messages);
  expect([warning, sent.includes("hunter2"), sent.match(/MARK-(start-é|prompt|stop)/g)]).toEqual([
    expect.stringContaining("Sure?"),
    false,
    ["MARK-start-é", "MARK-prompt", "MARK-stop", "MARK-prompt"],
  ]);
  expect(await play([bash("halt")], { last: [] })).toMatchObject({
    status: "stopped",
    reason: expect.stringContaining("Enough."),
  });

  settings.hooks.PreToolUse[1].hooks[0].command = "true";
  h.write({ ".claude/settings.json": JSON.stringify(settings) });
  expect(await play([], { last: [] })).toMatchObject({
    status: "stopped",
    reason: expect.stringContaining("has changed"),
  });
});

test("Hearth's own hooks have the same events, and one that never lets go is bounded", async () => {
  const note = (on, more = "") => ({ on, command: `cat >> ../heard; echo MARK-${on}; ${more}` });
  const own = {
    a: note("sessionStart"),
    b: note("prompt"),
    c: note("agentStart"),
    d: note("agentStop"),
    e: note("beforeCompact"),
    f: note("stop", "test ! -f never || exit 2"),
  };
  const { h, play } = await startSwitching({}, { config: { hooks: own } });
  const { session } = await play([call("spawn_agents", { tasks: [{ agent: "reader", prompt: "Look." }] }), "Seen."]);
  h.model.script("A summary.");
  await session.send("All.", { compact: true });
  await play([], { session });
  const heard = h
    .read("../heard")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(heard.map(({ on, source }) => (source && on === "sessionStart" ? source : on)).join(" ")).toBe(
    "startup prompt agentStart agentStop stop beforeCompact compact prompt stop",
  );
  expect(h.model.lastRequest.userTexts.join()).toMatch(/MARK-sessionStart.*MARK-prompt/s);
  h.write({ never: "" });
  expect(await play([], { last: Array(9).fill("Done.") })).toMatchObject({
    status: "stopped",
    reason: expect.stringContaining("after 8 rounds"),
  });
});

test("the user's own rules and servers take one confirmation, which holds in every project", async () => {
  const { h, text, play } = await startSwitching({
    "../user/.claude/settings.json": JSON.stringify({ permissions: { allow: ["Bash"], deny: ["Read(~/notes/**)"] } }),
    "../user/.codex/config.toml":
      '\uFEFF[mcp_servers.docs]\r\ncommand = "docs-server"\r\nenv = { KEY = "hush-hush" }\r\ndisabled_tools = ["drop"]\r\n[mcp_servers.off]\r\nenabled = false\r\n[mcp_servers.bad]\r\n',
    "../user/notes/a": "",
    "../elsewhere/a": "",
  });
  const servers = {
    mcpServers: { hearth: { command: "hearth", args: ["mcp"] }, web: { type: "http", url: "http://127.0.0.1:1/" } },
    projects: { [h.project]: { mcpServers: { local: { command: "l" } } } },
  };
  h.write({ "../user/.claude.json": JSON.stringify(servers) });
  const calls = [
    bash("touch a"),
    call("read_file", { path: "~/notes/a" }),
    call("write_file", { path: "~/.claude/settings.json", content: "" }),
  ];
  expect(await play(calls, { settings: {} })).toMatchObject({
    oks: [false, false, false],
    notices: expect.stringMatching(/server bad.*give either/),
  });
  expect((await h.cli(["mcp", "list"])).stdout).toMatch(
    /docs: waits for trust.*config.toml\nweb: waits.*`hearth trust`/s,
  );
  const { stdout } = await h.cli(["trust", "--user", "--yes"]);
  expect(stdout).toMatch(/^(?!.*hush).*allow Bash.*server docs: docs-server, with KEY.*server web.*server local/s);
  expect((await play(calls, { settings: {}, cwd: h.path("../elsewhere") })).oks).toEqual([true, false, false]);
  expect(JSON.stringify(h.model.lastRequest.body)).toContain("reaches: docs, web");
  expect([await text("registry"), (await h.cli(["permissions"])).stdout]).toEqual([
    expect.stringMatching(/is not trusted.*mcpServers.local/s),
    expect.stringMatching(/deny +mcp\(docs\/drop\)/),
  ]);
  await h.cli(["trust", "--user", "--revoke"]);
  h.write({
    "../user/.claude.json": '{"key": hush-hush}',
    ".claude/commands/a.md": '---\nkey: "hush-hush\n---\n',
    ".claude/rules/a.md": "---\nkey: [*hush]\n---\n",
  });
  expect((await play([bash("touch b")], { settings: {} })).oks).toEqual([false]);
  const doctor = (await h.cli(["doctor"])).stdout.replace(/\s+/g, " ");
  expect(doctor).not.toContain("hush");
  for (const fault of [".claude.json:1 is not valid JSON", "missing char at line 3", "a bad alias"])
    expect(doctor).toContain(fault);
});

const hasBubblewrap = spawnSync("bwrap", "--unshare-all --ro-bind / / --proc /proc true".split(" ")).status === 0;

test.skipIf(!hasBubblewrap)("the sandbox keeps those files read-only, present or not", async () => {
  const { h, op } = await startSwitching({ ".claude/settings.json": "{}" }, { config: { sandbox: true } });
  await op(
    "bash:echo x > .claude/settings.json; echo x > .claude/settings.local.json; mkdir -p .codex; echo x > .codex/config.toml; touch ran",
  );
  expect([
    h.read(".claude/settings.json"),
    ...[".claude/settings.local.json", ".codex", "ran"].map((path) => h.exists(path)),
  ]).toEqual(["{}", false, false, true]);
});
