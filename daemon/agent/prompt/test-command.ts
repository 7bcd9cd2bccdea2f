import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type Folder, realPathOf } from "../../../tools/folder.ts";

const LARGEST_MANIFEST = 500_000;
const Package = z.object({ scripts: z.object({ test: z.string() }), packageManager: z.string().optional() });
const LOCKFILES = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };

/** A file, the command that it points to, and what the file must hold for that. The first that fits counts. */
const SIGNS: [file: string, command: string, holds?: RegExp][] = [
  ["Makefile", "make test", /^test\s*:(?!=)/m],
  ["Cargo.toml", "cargo test"],
  ["go.mod", "go test ./..."],
  ["pytest.ini", "pytest"],
  ["conftest.py", "pytest"],
  ["pyproject.toml", "pytest", /\bpytest\b/],
  ["setup.cfg", "pytest", /\bpytest\b/],
  ["tox.ini", "tox"],
  ["gradlew", "./gradlew test"],
  ["pom.xml", "mvn test"],
  ["mix.exs", "mix test"],
  [".rspec", "bundle exec rspec"],
  ["Package.swift", "swift test"],
];

/** The usual way to run a project's tests, judged by its files. Nothing is run, and no text of theirs is passed on. */
export function testCommandOf(folder: Folder): string | undefined {
  const read = (name: string): string | undefined => {
    try {
      const stats = statSync(join(folder.root, name), { throwIfNoEntry: false });
      if (!stats?.isFile()) return undefined;
      const real = realPathOf(join(folder.root, name));
      if (!folder.admits(real)) return undefined;
      return stats.size > LARGEST_MANIFEST ? "" : readFileSync(real, "utf8");
    } catch {
      return undefined;
    }
  };
  const fits = (file: string, holds = /^/): boolean => {
    const text = read(file);
    return text !== undefined && holds.test(text);
  };
  const manifest = packageOf(read("package.json"));
  if (!manifest || manifest.scripts.test.includes("no test specified")) {
    return SIGNS.find(([file, , holds]) => fits(file, holds))?.[1];
  }
  const declared = /^(npm|pnpm|yarn|bun)@/.exec(manifest.packageManager ?? "")?.[1];
  const manager = declared ?? Object.entries(LOCKFILES).find(([file]) => fits(file))?.[1] ?? "npm";
  // `bun test` is Bun's own runner, and not the script.
  return manager === "bun" ? "bun run test" : `${manager} test`;
}

function packageOf(text = "{}"): z.infer<typeof Package> | undefined {
  try {
    return Package.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}
