import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startHearth } from "../../support/index.ts";
import { edit, openSession, runTool } from "../calls.ts";

const call = (tool, input) => ({ tool, input });
const write = (path, content) => call("write_file", { path, content });
const patch = (path, hunk) =>
  call("apply_patch", { patch: `*** Begin Patch\n*** Update File: ${path}\n@@\n${hunk}*** End Patch\n` });

async function seat(files, settings = {}) {
  const h = await startHearth({ files });
  const session = await openSession(h, settings);
  async function model({ tool, input }) {
    const { questions, results } = await session.turn([{ tool, input }], "allow");
    return { ...results[0], question: questions[0] };
  }
  return { h, model, content: (path) => readFileSync(h.path(path), "utf8") };
}

test("a model's loose edit is approved as it will be, reported, and not made twice", async () => {
  const file = "f {\r\n\tone\r\n}\r\n";
  const { h, model, content } = await seat({
    a: file,
    b: file,
    two: "\tx\n\t\tx\n",
    c: "use a\nsize = 1\nother = 7\n",
  });
  const loose = edit("a", "    one", "    one\n    two");
  const hunk = patch("b", " f {\n     one\n+    two\n }\n");
  for (const [path, slip] of [
    ["a", loose],
    ["b", hunk],
  ]) {
    expect(await h.run([slip])).toMatchObject([{ ok: false }]);
    const { text, question } = await model(slip);
    expect(question.diff).toContain("+\ttwo");
    expect(text).toMatch(/matched loosely, apart from indentation.*\n2\t\tone\n3\t\ttwo\n4\t}$/);
    expect(await model(slip)).toMatchObject({ ok: false, text: expect.stringContaining("Already applied") });
    h.write({ [path]: `${content(path)}later\r\n` });
    expect((await model(slip)).text).toContain("Already applied");
    expect(content(path)).toBe("f {\r\n\tone\r\n\ttwo\r\n}\r\nlater\r\n");
  }
  for (const slip of [edit("two", "  x", "  y"), patch("two", "-  x\n+  y\n")]) {
    expect((await model(slip)).text).toContain("more than one place (lines 1, 2)");
  }

  const exact = [edit("c", "size = 1", "size = 2"), edit("c", "use a\n", "use a\nuse b\n")];
  await h.run(exact);
  for (const again of exact) expect((await model(again)).text).toContain("Already applied");
  expect((await model(edit("c", "size == 2", "other = 7"))).text).toMatch(
    /^old_string was not found.*line 3:\nsize = 2$/s,
  );

  expect((await model(patch("c", "-size == 2\n+other = 7\n"))).text).toContain("does not match");

  const calls = [edit("c", "size = 2", "size = 3"), edit("c", "absent", "x"), call("bash", { command: "true" })];
  expect((await model(call("batch", { calls }))).text).toContain("Not run, because call 2 failed.");
  expect(content("c")).toBe("use a\nuse b\nsize = 2\nother = 7\n");
});

test("a model's write may not lose what it has not read or sent, or break Python's indentation", async () => {
  const code = "def f():\n    a = 1\n    b = 2\n    return a\n";
  const { h, model, content } = await seat({ "a.py": code, version: "1.0\n" });
  expect((await model(write("version", "1.1\n"))).ok).toBe(true);
  expect((await model(write("a.py", "x = 1\n"))).text).toContain("you have not read it");
  await model(call("read_file", { path: "a.py" }));
  expect((await model(write("a.py", "def f():\n    # ... rest unchanged ...\n"))).text).toContain(
    "would replace the text",
  );
  for (const wrong of ["  b = 2", "      b = 2", "b = 2", "\tb = 2", "    if a:"]) {
    expect(await h.run([edit("a.py", "    b = 2", wrong)]), wrong).toMatchObject([
      { ok: false, text: expect.stringMatching(/a\.py:\d/) },
    ]);
  }
  expect(content("a.py")).toBe(code);
  const long = `# ... rest unchanged ...\n${"x = 1\n".repeat(50)}`;
  expect((await model(write("b.py", long))).text).toMatch(
    /^Created.*\n1\t#.*\n2\tx = 1\n\[49 more new lines\]\n\[syntax: ok\]$/,
  );
  expect((await model(write("a.py", "x = 1\n"))).ok).toBe(true);
});

test("searches reach a named folder, and a missing path is answered with the near one", async () => {
  const { h, model } = await seat(
    {
      ".gitignore": "out/*\n!out/keep\n*.log\n",
      "out/keep": "",
      "out/a.txt": "needle\nhay\n",
      "src/b.log": "needle\n",
      "src/parser.ts": "",
      "src/secret.ts": "",
      "caf\u00e9.md": "",
    },
    { denyPaths: ["src/secret.ts"] },
  );
  for (const path of ["out", "out/a.txt"]) {
    expect((await model(call("grep", { pattern: "needle", path }))).text).toBe("out/a.txt:1:needle");
  }
  expect((await runTool(h, "glob", { pattern: "out/*.txt" })).text).toContain("out/a.txt");
  for (const path of [".", "src"])
    expect((await runTool(h, "grep", { pattern: "needle", path })).text).toMatch(/^No matches/);
  expect((await runTool(h, "grep", { pattern: "f(" })).text).toContain("set literal");

  for (const path of ["src/Parser.ts", "src/praser.ts", "lib/parser.ts", "srcs/parser.ts"]) {
    expect((await model(call("read_file", { path }))).text).toContain("Did you mean src/parser.ts?");
  }
  expect((await model(edit("cafe\u0301.md", "a", "b"))).text).toContain('"caf\\u00e9.md"');
  for (const path of ["secret.ts", "src/secrets.ts"]) {
    expect((await model(call("read_file", { path }))).text).not.toContain("Did you mean");
  }
});
