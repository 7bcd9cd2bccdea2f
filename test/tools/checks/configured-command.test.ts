import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Folder } from "../../../tools/folder.ts";
import { runConfigured, showConfigured } from "../../../tools/programs/configured-command.ts";
import { ProjectCommands } from "../../../tools/project.ts";

const folder = new Folder(tmpdir(), undefined);
const { root } = folder;
const processes = { record() {}, forget() {} };
const host = { folder, env: { PATH: process.env.PATH }, signal: new AbortController().signal, processes };

async function run(command, values, stdin?) {
  const { stdout } = await runConfigured({ command, values, root, stdin, timeoutSeconds: 20, capacity: 1000 }, host);
  return stdout.text();
}

test("values stay text, and the command that is shown does the same", async () => {
  const text = `a 'b' "c" $(echo d) \`echo e\` $& \\ * {file}\n; é`;
  const values = { text, file: { path: join(root, "-rf") }, none: [], many: ["", "x y"] };
  const command = `printf '[%s]' {text} "{text}" --to='{file}' {file} {none} {many} '{other}'`;
  const expected = `[${text}][${text}][--to=./-rf][./-rf][][x y][{other}]`;
  expect(await run(command, values)).toBe(expected);
  expect(await run(showConfigured({ command, values, root }), {})).toBe(expected);
});

test("text cannot become an option or a nested script", async () => {
  await expect(run("ls {x}", { x: "--help" })).rejects.toThrow("x may not start with a dash");
  expect(await run("printf -- {x}", { x: "--help" })).toBe("--help");
  const parsed = ProjectCommands.safeParse({ validators: { a: { glob: "*", command: `sh -c "cat {file}"` } } });
  expect(parsed.error.issues).toMatchObject([{ path: ["validators", "a", "command"] }]);
});

test("stdin is passed on, and need not be read", async () => {
  expect(await run("cat", {}, "é\r\n")).toBe("é\r\n");
  expect(await run("echo done", {}, "x".repeat(1e6))).toBe("done\n");
});
