import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const FILES_IN_FOLDER = 100;

export function sourcePath(index: number): string {
  return `src/part${Math.floor(index / FILES_IN_FOLDER)}/file${index}.ts`;
}

/** Fills a folder with TypeScript files that each differ, in every `edition` too, so that no index can share them. */
export function writeSources(root: string, count: number, { functions = 2, edition = 0 } = {}): void {
  for (let index = 0; index < count; index++) {
    const file = join(root, sourcePath(index));
    if (index % FILES_IN_FOLDER === 0) mkdirSync(dirname(file), { recursive: true });
    const body = (n: number) =>
      `export function step${index}_${n}(value: number): number {\n  return value * ${n} + ${edition};\n}\n`;
    writeFileSync(file, Array.from({ length: functions }, (_, n) => body(n)).join("\n"));
  }
}

export function commitAll(root: string): void {
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.test", "-c", "gc.auto=0", ...args], {
      cwd: root,
    });
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--message=Sources");
}
