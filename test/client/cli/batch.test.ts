import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startHearth } from "../../support/index.ts";

const lines = (count, word) => Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join("");

test("results come in order under their ops, and a failure makes the exit code 1", async () => {
  const h = await startHearth({ files: { "a.txt": lines(9, "line"), "lib/b.txt": "needle\n", "@types/c": "\x1b[2J" } });
  const { code, stdout } = await h.cli([
    "batch",
    "read:a.txt:3:2",
    "read:nothing",
    "grep:needle:lib:5",
    "read:./@types/c",
  ]);
  expect(code).toBe(1);
  expect(stdout.match(/^---.*/gm)).toEqual([
    "--- read:a.txt:3:2 --- ok",
    "--- read:nothing --- failed",
    "--- grep:needle:lib:5 --- ok",
    "--- read:./@types/c --- ok",
  ]);
  expect(stdout).toMatch(/line 3\n.*line 4\n\[.*lib\/b.txt:1:needle.*␛\[2J/s);

  const json = await h.cli(["batch", "--json", "cwd:lib", "read::1", "bash:echo a:b"]);
  expect(JSON.parse(json.stdout)).toMatchObject([
    { op: "read::1", ok: false },
    { op: "bash:echo a:b", ok: true, text: "a:b\n[exit code 0]" },
  ]);
  const listed = await h.cli(["batch", "ops", "ops:roster", "help:read", "calls:2"]);
  expect(listed.stdout).toMatch(/^read:PATH\[:OFFSET\[:LIMIT\]\] +Read.*^bash +runs commands.*offset\? +integer/ms);
  expect(listed.stdout).toMatch(/Z +cli \d+ +ok +\d+ ms +\d+ B +read @types\/c/);
});

test("JSON input comes from a file or stdin, and an op that is in doubt stops the whole batch", async () => {
  const input = { path: "x.ts", content: "const a: string = `é`;\n" };
  const files = {
    "in.json": `\ufeff${JSON.stringify(input, null, 1).replaceAll("\n", "\r\n")}`,
    both: "{}",
    "@both": "",
  };
  const h = await startHearth({ files });
  const stdin = JSON.stringify({ path: "x.ts", old_string: "a:", new_string: "b:" });
  expect((await h.cli(["batch", "paste:@in.json", "edit:@-"], { stdin })).code).toBe(0);
  expect(h.read("x.ts")).toBe("const b: string = `é`;\n");

  for (const [op, cause] of [
    ["edit:x.ts:b: string:c", "too many colons"],
    ["grep:std::vector", '"vector" is no valid LIMIT'],
    ["edit:x.ts:b", "NEW_STRING is missing"],
    ["raed:x.ts", 'no op "raed"'],
    ["grep:@Override", "[@]Override"],
    ["read:@both", "could mean"],
  ]) {
    expect(await h.cli(["batch", "paste:never:1", op])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
  }
  expect(h.exists("never")).toBe(false);
});

test("one budget is shared fairly, and each cut says how to go on", async () => {
  const h = await startHearth({
    files: { small: lines(20, "s"), big: lines(1900, "big"), bigger: lines(1900, "much bigger") },
  });
  const { stdout } = await h.cli(["batch", "--json", "--budget", "9000", "read:big", "read:small", "read:bigger"]);
  const [big, small, bigger] = JSON.parse(stdout).map(({ text }) => text);
  expect(small).toMatch(/s 20$/);
  for (const text of [big, bigger]) {
    expect(text.length).toBeGreaterThan(3800);
    expect(text).toMatch(/offset=\d+/);
  }
  expect(big.length + small.length + bigger.length).toBeLessThanOrEqual(9000);

  for (const op of ["ops", "replace:big:small::::true"])
    expect((await h.cli(["batch", "--budget", "1000", op])).stdout).toMatch(/\. (Ask for less|Narrow the path).*\]\n$/);
});

test("paths stay in the folder, unless the user widens it", async () => {
  const h = await startHearth({ files: { "../outside/o.txt": "out\n", "../user/home.txt": "home\n" } });
  symlinkSync(join(h.scratch, "outside"), h.path("link"));
  const ops = ["read:../outside/o.txt", "read:link/o.txt", "read:~/home.txt", "glob:../outside/*", "paste:link/new:x"];
  const run = async (args, env = {}) => JSON.parse((await h.cli(["batch", "--json", ...args], { env })).stdout);
  for (const result of await run(ops))
    expect(result).toMatchObject({ ok: false, text: expect.stringContaining("outside the working folder") });
  expect(await run(["cwd:../outside", "read:o.txt"])).toMatchObject([{ ok: true }]);

  h.writeConfig({ extraFolders: [join(h.scratch, "outside")] });
  expect((await run(ops)).map(({ ok }) => ok)).toEqual([true, true, false, true, true]);
  const agent = { HEARTH: "1", HEARTH_FOLDER: h.project };
  expect(await run(["read:link/o.txt"], agent)).toMatchObject([{ ok: false }]);
  expect((await h.cli(["batch", "cwd:../outside", "ls"], { env: agent })).stderr).toContain(
    "An agent may not work outside",
  );
});

test("the deny list holds for reads, searches and writes, and HEARTH_READ_ONLY for every op that acts", async () => {
  const h = await startHearth({
    files: { "keys/ID_RSA": "SECRET\n", "tls.pem": "SECRET\n", "open.txt": "SECRET-free\n" },
    config: {},
  });
  symlinkSync(h.path("tls.pem"), h.path("innocent"));
  const run = async (args, env = {}) => JSON.parse((await h.cli(["batch", "--json", ...args], { env })).stdout);
  const denied = await run([
    "cwd:..",
    "read:project/keys/ID_RSA",
    "read:project/innocent",
    "read:state/config.json",
    "paste:a.key:x",
  ]);
  for (const result of denied) expect(result.text).toContain("deny list");
  const [found, listed] = await run(["grep:SECRET", "glob:*"]);
  expect(found.text + listed.text).not.toMatch(/RSA|pem/);
  expect(found.text).toContain("open.txt");

  h.writeConfig({ denyPaths: ["keys", "*.pem", "!tls.pem"] });
  expect((await run(["read:tls.pem", "read:keys/ID_RSA"])).map(({ ok }) => ok)).toEqual([true, false]);

  expect(await run(["read:open.txt", "bash:touch ran", "paste:new:x"], { HEARTH_READ_ONLY: "1" })).toMatchObject([
    { ok: true },
    { ok: false, text: expect.stringContaining("HEARTH_READ_ONLY is set, and bash") },
    { ok: false, text: expect.stringContaining("HEARTH_READ_ONLY is set, and write_file") },
  ]);
  expect([h.exists("ran"), h.exists("new")]).toEqual([false, false]);
});
