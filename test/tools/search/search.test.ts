import { execFileSync } from "node:child_process";
import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { startHearth } from "../../support/index.ts";
import { runTool, utf16 } from "../calls.ts";

const PROJECT = {
  ".gitignore": "*.log\n/src/generated/\n",
  ".github/ci.yml": "needle\n",
  "top.ts": "needle\n",
  "src/a.ts": "before\nneedle\nafter\n",
  "src/build/b.js": "Needle\n",
  "src/(group)/page.tsx": "",
  "src/generated/c.ts": "needle\n",
  "debug.log": "needle\n",
  "build/out.js": "needle\n",
  "dist/out.js": "needle\n",
  "node_modules/dep/index.js": "needle\n",
};

/** A result without the small file that may follow it. */
const found = ({ text }) => text.split("\n\n==> ")[0];

test("glob matches names at any depth, and skips what is ignored unless it is named", async () => {
  const h = await startHearth({ files: PROJECT });
  const glob = async (pattern, path?) =>
    found(await runTool(h, "glob", { pattern, path }))
      .split("\n")
      .sort();

  expect(await glob("*.ts")).toEqual(["src/a.ts", "top.ts"]);
  expect(await glob("./*.ts")).toEqual(["top.ts"]);
  expect(await glob("src/*.ts")).toEqual(["src/a.ts"]);
  expect(await glob("**/*.{js,yml,log}")).toEqual([".github/ci.yml", "src/build/b.js"]);
  expect(await glob("src/(group)/*")).toEqual(["src/(group)/page.tsx"]);
  expect(await glob("*.ts", "src")).toEqual(["src/a.ts"]);
  expect(await glob(h.path("src/*.ts"))).toEqual(["src/a.ts"]);
  expect(await glob("dist/*.js")).toEqual(["dist/out.js"]);
  expect(await glob("*.js", "node_modules")).toEqual(["node_modules/dep/index.js"]);
  expect(await glob("nowhere/*.ts")).toEqual([expect.stringContaining("No files match")]);
  expect(await runTool(h, "glob", { pattern: "*", path: "nowhere" })).toMatchObject({ ok: false });
});

test("glob gives the newest 500 and counts the rest", async () => {
  const names = Array.from({ length: 510 }, (_, index) => `${index}.txt`);
  const h = await startHearth({ files: Object.fromEntries(names.map((name) => [name, ""])) });
  for (const [index, name] of names.entries()) utimesSync(h.path(name), 1000 + index, 1000 + index);
  expect((await runTool(h, "glob", { pattern: "*.txt" })).text.split("\n")).toEqual([
    ...names.toReversed().slice(0, 500),
    expect.stringContaining("10 more not shown"),
  ]);
});

test("grep honours .gitignore outside a repository, with context, case and file filters", async () => {
  const h = await startHearth({ files: PROJECT });
  const grep = async (more) => (await runTool(h, "grep", { pattern: "needle", ...more })).text;

  expect(await grep({})).toBe(".github/ci.yml:1:needle\nsrc/a.ts:2:needle\ntop.ts:1:needle");
  expect(await grep({ path: "src", context: 1 })).toBe("src/a.ts-1-before\nsrc/a.ts:2:needle\nsrc/a.ts-3-after");
  expect(await grep({ ignore_case: true, glob: "*.js" })).toBe("src/build/b.js:1:Needle");
  expect(await grep({ glob: "!*.ts" })).toBe(".github/ci.yml:1:needle");
  expect(await grep({ glob: "*.log" })).toContain("No matches");
  expect(await grep({ path: "debug.log" })).toBe("debug.log:1:needle\n\n==> debug.log <==\n1\tneedle");
  expect(await grep({ path: "node_modules/dep" })).toBe("node_modules/dep/index.js:1:needle");
});

test("a .gitignore above a repository and the user's ripgrep config have no say", async () => {
  const files = { ".git/HEAD": "needle", "a.txt": "needle\n", "../.gitignore": "*.txt\n", "../rgrc": "--count\n" };
  const h = await startHearth({ files, env: { RIPGREP_CONFIG_PATH: "../rgrc" } });
  expect((await runTool(h, "grep", { pattern: "needle" })).text).toBe("a.txt:1:needle");
});

test("patterns and file names stay text, and files are searched as people save them", async () => {
  const h = await startHearth({
    files: {
      "-n": "--files $(touch made) a.b(\n",
      "two\nlines:1": "odd\n",
      crlf: "size=é\r\n",
      bom: "\ufeffsize=é\n",
      wide: utf16("size=é\r\n"),
      binary: "\0\nblob\n",
    },
  });
  const grep = async (pattern, more = {}) => found(await runTool(h, "grep", { pattern, ...more }));

  expect(await grep("--files", { path: "-n" })).toBe("-n:1:--files $(touch made) a.b(");
  expect(await grep("$(touch made) a.b(", { literal: true })).toBe("-n:1:--files $(touch made) a.b(");
  expect(h.exists("made")).toBe(false);
  expect(await grep("odd")).toBe("two\nlines:1:1:odd");
  expect(await grep("^size=é$")).toBe("bom:1:size=é\ncrlf:1:size=é\nwide:1:size=é");
  expect(await grep("(?<=o)dd")).toContain(":odd");
  expect(await grep("blob", { path: "binary" })).toBe("binary: [binary file matches]");
});

test("a bad pattern, a missing path and a pipe are errors, not empty results", async () => {
  const h = await startHearth({ files: { a: "a" } });
  execFileSync("mkfifo", [h.path("pipe")]);
  const failure = (cause) => ({ ok: false, text: expect.stringContaining(cause) });
  expect(await runTool(h, "grep", { pattern: "a(" })).toMatchObject(failure("unclosed group"));
  expect(await runTool(h, "grep", { pattern: "a", path: "nope" })).toMatchObject(failure("does not exist"));
  expect(await runTool(h, "grep", { pattern: "a", path: "pipe" })).toMatchObject(failure("pipe or socket"));
  expect((await runTool(h, "grep", { pattern: "a" })).text).toBe("a:1:a");
});

test("grep cuts by count, by size and by line length, and says so", async () => {
  const files = Object.fromEntries(["a", "b", "c", "d"].map((name) => [name, `hit ${"x".repeat(300)}\n`.repeat(500)]));
  const h = await startHearth({ files: { ...files, long: `wide${"y".repeat(5_000_000)}\n` } });

  const few = await runTool(h, "grep", { pattern: "hit", limit: 2 });
  expect(few.text).toMatch(/^a:1:hit x+\na:2:hit x+\n\[Cut after 2 matches\. .*raise limit/);
  const many = await runTool(h, "grep", { pattern: "hit", limit: 5000 });
  expect(many.text.length).toBeLessThanOrEqual(40_000);
  expect(many.text).toContain(`[Cut after ${many.text.split("\n").length - 1} matches.`);
  expect((await runTool(h, "grep", { pattern: "wide" })).text).toMatch(/^long:1:widey{496} \[.*omitted/);
});
