import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hasProgram, ROOT, startHearth, until } from "../../support/index.ts";
import { edit, openSession, runTool, utf16 } from "../calls.ts";

const write = (path, content) => ({ tool: "write_file", input: { path, content } });
const one = async (h, call) => (await h.run([call]))[0];

async function trust(h, config) {
  h.write({ ".hearth.json": JSON.stringify(config) });
  expect(await h.cli(["trust", "--yes"])).toMatchObject({ code: 0 });
}

/** Each parses, and no longer does once the second text is replaced by the third. */
const SOURCES = {
  "a.ts": ["const é: number = f(1);\n", "(1)", "(1"],
  "a.tsx": ["const a = <b>x</b>;\n", "</b>", "</b"],
  "a.js": ["\ufefffunction f() {\r\n  return 1;\r\n}\r\n", "}", ""],
  "a.py": ["def f():\n    return 1\n", "():", "("],
  "a.go": ["package a\nfunc f() {}", "{}", "{"],
  "a.rs": ["fn f() { g(1); }\n", "(1)", "(1"],
  "A.java": ["class A { int a = 1; }\n", "1;", "1"],
  "a.c": ["int f(void) { int new = 1; return new; }\n", "= 1;", "= 1"],
  "a.cs": ["class A { int a = 1; }\n", "}", ""],
  "a.rb": ["def f\n  1\nend\n", "end", ""],
  "a.php": ["<?php f(1);\n", "(1)", "(1"],
  "a.sh": ["if true; then echo; fi\n", "fi", ""],
  "a.json": ['{"a": 1}\n', "1", "1,"],
  "wide.json": [utf16('{"a": 1}\n'), "}", ""],
  "commented.json": ['// why\n{"a": 1}\n', "}", ""],
  "a.yaml": ["a: 1\n---\nb: !Ref x\n", "a: 1", "a: [1"],
};

test("a change that breaks a file is not applied, in any language", async () => {
  const h = await startHearth({
    files: Object.fromEntries(Object.entries(SOURCES).map(([path, [text]]) => [path, text])),
  });
  for (const [path, [text, from, to]] of Object.entries(SOURCES)) {
    const result = await one(h, edit(path, from, to));
    expect(result, path).toMatchObject({ ok: false, text: expect.stringMatching(`${path}:\\d+:\\d+: `) });
    expect(readFileSync(h.path(path))).toEqual(Buffer.from(text));
  }
  expect((await runTool(h, "validate")).text).toMatch(/15 ok, 1 finding, 0 skipped.*commented.json:1:1/s);
  expect((await one(h, edit("a.ts", "(1)", "(1"))).text).toContain('a.ts:1:22: missing ")": const é: number = f(1;');

  h.write({ "tsconfig.json": '{"a": 1}' });
  expect((await one(h, edit("tsconfig.json", "1", "1, // why\n"))).text).toContain("[syntax: ok]");
  h.write({ "b.h": "int f(void);\n" });
  expect(await one(h, edit("b.h", "(void)", "(void) __THROW MY_WUR(1)"))).toMatchObject({
    ok: true,
    outcome: expect.stringContaining("skipped"),
  });
  const header =
    '#ifdef __cplusplus\nextern "C" {\n#endif\nAPI int f(int class);\nvoid g() {\n  list_for_each(a, b) {\n  }\n}\n';
  expect((await one(h, write("a.h", `${header}#ifdef __cplusplus\n}\n#endif\n`))).text).toContain("[syntax: ok]");
});

test("only a batch's final content counts, and broken, new and accepted files are written with a finding", async () => {
  const h = await startHearth({ files: { "a.js": "f(1);\n", "b.txt": "b", "old.js": "f(;\ng(1);\n" } });
  const mended = await h.run([edit("a.js", "f(", "f(g("), edit("a.js", "1)", "1))")]);
  expect(mended.map(({ ok }) => ok)).toEqual([true, true]);
  expect(await one(h, edit("old.js", "1", "2"))).toMatchObject({
    ok: true,
    text: expect.stringContaining("failed before"),
  });
  expect(await one(h, write("new.json", "{{a}}"))).toMatchObject({ ok: true, outcome: "1 line, syntax: finding" });
  expect((await one(h, write("big.json", " ".repeat(2_200_000)))).text).toContain("skipped for big.json: it is over");

  const session = await openSession(h);
  const calls = [edit("b.txt", "b", "c"), edit("a.js", "));", ");")];
  const refused = await session.turn([{ tool: "batch", input: { calls } }], "allow");
  expect(refused.questions).toEqual([]);
  expect(h.model.lastRequest.lastResults[0].text).toContain('accept_syntax {"path":"a.js"}');
  expect(h.read("b.txt")).toBe("b");
  const accept = { tool: "accept_syntax", input: { path: "a.js" } };
  await session.turn([{ tool: "batch", input: { calls: [...calls, accept] } }], "allow");
  expect([h.read("b.txt"), h.read("a.js")]).toEqual(["c", "f(g(1);\n"]);

  h.write({ "a.js": "f(1);\n" });
  expect((await h.cli(["batch", "accept_syntax:old.js", "edit:a.js:1):1"])).code).toBe(1);
  expect((await h.cli(["batch", "accept_syntax:a.js", "edit:a.js:1):1"])).code).toBe(0);
});

test("a validator's new finding takes the change set back, and one that cannot run is skipped", async () => {
  const files = { "a.mjs": "let a;\n", "-é $(x).txt": "TODO old\n", "b.md": "b", "c.cfg": "c" };
  const h = await startHearth({ files });
  const validators = {
    node: { glob: "*.mjs", command: "node --check {file}" },
    todo: { glob: ["*.txt", "!free/**"], command: "! grep -Hn TODO {file}" },
    soft: { glob: "*.md", command: "! grep -n TODO b.md", warn: true },
    missing: { glob: "*.cfg", command: "no-such-program {file}" },
    slow: { glob: "*.cfg", command: "sleep 20", timeoutSeconds: 0.05 },
    crash: { glob: "*.cfg", command: "kill -KILL $$" },
  };
  h.write({ ".hearth.json": JSON.stringify({ validators: { mark: { glob: "*", command: "touch ran" } } }) });
  expect((await one(h, write("c.cfg", "d"))).text).toMatch(/mark: skipped .*hearth trust/);
  expect(h.exists("ran")).toBe(false);
  await trust(h, { validators });

  const twice = await h.run([write("d/new.txt", "x"), edit("a.mjs", "let a;", "let a; let a;")]);
  expect(twice[1]).toMatchObject({ ok: false, text: expect.stringContaining("already been declared") });
  expect([h.read("a.mjs"), h.exists("d")]).toEqual(["let a;\n", false]);
  expect((await one(h, edit("a.mjs", "a;", "b;"))).text).toContain("[syntax: ok, node: ok]");

  expect((await one(h, edit("-é $(x).txt", "TODO", "\n\nTODO"))).text).toContain("failed before this change");
  expect((await one(h, edit("-é $(x).txt", "old", "old\nTODO old"))).ok).toBe(false);
  const swapped = await one(h, edit("-é $(x).txt", "old", "new"));
  expect(swapped).toMatchObject({ ok: false, text: expect.stringContaining(":3:TODO new") });
  expect((await one(h, write("new.txt", "TODO"))).ok).toBe(false);
  expect((await one(h, write("free/new.txt", "TODO"))).ok).toBe(true);
  expect(await one(h, write("b.md", "TODO"))).toMatchObject({ ok: true, outcome: "1 line, soft: finding" });

  const patch =
    "*** Begin Patch\n*** Update File: -é $(x).txt\n*** Move to: moved.txt\n@@\n TODO old\n+more\n*** End Patch\n";
  expect((await runTool(h, "apply_patch", { patch })).text).toContain("failed before this change");
  const readOnly = await h.cli(["batch", "validate:a.mjs"], { env: { HEARTH_READ_ONLY: "1" } });
  expect(readOnly).toMatchObject({ code: 1, stdout: expect.stringContaining("HEARTH_READ_ONLY is set") });

  const skipped = await one(h, write("c.cfg", "e"));
  expect(skipped.ok).toBe(true);
  expect(skipped.text).toMatch(/missing: skipped.*is missing.*slow: skipped.*timed out.*crash: skipped.*crashed/s);
  expect(await runTool(h, "validate", { path: "c.cfg" })).toMatchObject({
    ok: false,
    outcome: "0 ok, 0 findings, 3 skipped",
  });
  const spoilt = await h.run([{ tool: "bash", input: { command: "echo { > .hearth.json" } }, write("c.cfg", "f")]);
  expect(spoilt[1].text).toMatch(/validators: skipped.*not valid JSON/);
});

test("what is approved is the formatted change, and a formatter that misbehaves loses no edit", async () => {
  const h = await startHearth({ files: { "a.txt": "\ufeffONE\n", "b.md": "old\n", "c.json": "[]" } });
  await trust(h, {
    formatters: {
      upper: { glob: "*.txt", command: "tr a-z A-Z" },
      byName: { glob: "*.md", command: "cat {file}" },
      mute: { glob: "*.md", command: "cat >/dev/null" },
      chatty: { glob: "c.json", command: "cat; echo done" },
    },
  });
  const session = await openSession(h);
  const { questions } = await session.turn([edit("a.txt", "ONE", "two")], "allow");
  expect(questions[0].diff).toContain("+TWO");
  expect(readFileSync(h.path("a.txt"), "utf8")).toBe("\ufeffTWO\n");
  await session.turn([{ tool: "write_file", input: { path: "a.txt", content: "three\n" } }], "allow");
  expect(h.model.lastRequest.lastResults[0].text).toContain("formatting changed a.txt");
  expect(h.read("a.txt")).toContain("THREE");

  expect((await one(h, write("b.md", "new\n"))).text).toMatch(/did not read its input.*printed nothing/s);
  expect((await one(h, write("c.json", "[1]"))).text).toContain("what it printed does not parse");
  expect([h.read("b.md"), h.read("c.json")]).toEqual(["new\n", "[1]"]);
  expect((await runTool(h, "format", { path: "b.md" })).ok).toBe(false);
});

test("a cancel or a kill during a validator leaves the old content", async () => {
  const h = await startHearth({ files: { "a.txt": "old" } });
  await trust(h, {
    validators: { hang: { glob: "*.txt", command: "grep -q old {file} || { touch began; sleep 20; }" } },
  });
  const session = await openSession(h, { autoApprove: true });
  const turnId = await session.start({ calls: [{ tool: "write_file", input: { path: "a.txt", content: "new" } }] });
  await until(() => h.exists("began"));
  await session.cancel();
  await session.finish(turnId);
  expect(h.read("a.txt")).toBe("old");

  rmSync(h.path("began"));
  const killed = h.run([write("a.txt", "new")]).catch(() => {});
  await until(() => h.exists("began"));
  await h.killDaemon();
  await killed;
  expect((await h.cli(["daemon", "start"])).code).toBe(0);
  expect(h.read("a.txt")).toBe("old");
});

test.skipIf(!hasProgram("git"))(
  "the staged forms leave the index alone and run nothing from git's config",
  async () => {
    const names = ["-a b.txt", "é.txt"];
    const h = await startHearth({ files: { "-a b.txt": "a\n", "é.txt": "b\n", "loose.txt": "c\n", "bad.json": "{" } });
    expect((await runTool(h, "validate_staged")).text).toContain("not a git repository");
    const git = (...args) => execFileSync("git", args, { cwd: h.project, env: h.env, stdio: "pipe" });
    git("init");
    git("add", "--", ...names, "bad.json");
    h.write({ ".gitattributes": "* filter=x diff=x\n" });
    for (const key of ["core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.x.clean"]) {
      git("config", key, "touch ran; true");
    }
    const index = readFileSync(h.path(".git/index"));
    expect(await runTool(h, "validate_staged")).toMatchObject({
      ok: false,
      text: expect.stringContaining("bad.json:1:2"),
    });
    h.write({ "bad.json": "{}" });
    expect(await runTool(h, "validate_staged")).toMatchObject({
      ok: false,
      text: expect.stringContaining("differs from"),
    });

    await trust(h, { formatters: { upper: { glob: "*.txt", command: "tr a-z A-Z" } } });
    expect((await runTool(h, "format_staged")).outcome).toBe("2 of 2 files changed");
    expect([...names, "loose.txt"].map((name) => h.read(name))).toEqual(["A\n", "B\n", "c\n"]);
    expect(readFileSync(h.path(".git/index"))).toEqual(index);
    expect(h.exists("ran")).toBe(false);
  },
);

test.skipIf(!hasProgram("python3"))("what init proposes works with Biome and Python", async () => {
  const manifest = JSON.stringify({ devDependencies: { "@biomejs/biome": "2" } });
  const files = { "package.json": manifest, "pyproject.toml": "", "a.js": "debugger;\nf(1);\n", "a.py": "a = 1\n" };
  const h = await startHearth({ files });
  symlinkSync(join(ROOT, "node_modules"), h.path("node_modules"));
  const { text } = await runTool(h, "init");
  expect(h.exists(".hearth.json")).toBe(false);
  await trust(h, JSON.parse(text.slice(text.indexOf("{"))));

  expect((await one(h, edit("a.js", "debugger;", "g( 2 )\ndebugger;"))).text).toContain("failed before this change");
  expect(h.read("a.js")).toBe("g(2);\ndebugger;\nf(1);\n");
  expect(await one(h, edit("a.js", "f(1)", "f(a == 1)"))).toMatchObject({
    ok: false,
    text: expect.stringContaining("noDoubleEquals"),
  });
  expect(await one(h, edit("a.py", "a = 1", "print 'a'"))).toMatchObject({
    ok: false,
    text: expect.stringContaining("SyntaxError"),
  });
});
