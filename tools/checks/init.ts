import { join } from "node:path";
import * as z from "zod";
import { readWhole } from "../changes/overlay.ts";
import { decodeText } from "../text/encoding.ts";
import { defineTool, type ProjectHost, type ToolContext } from "../tool.ts";

interface Proposal {
  name: string;
  /** Files, any of which is reason for the proposal if it exists and has this text in it. */
  signs: [file: string, text?: RegExp][];
  glob: string;
  validator?: string;
  formatter?: string;
  /** For a check of the whole project, which the first half of a change that spans files would fail. */
  warn?: true;
  /** The proposal that does this one's job already. */
  unless?: string;
}

const BIN = "node_modules/.bin";
const SCRIPTS = "js,jsx,mjs,cjs,ts,tsx,mts,cts";
const dependsOn = (name: string): Proposal["signs"] => [["package.json", new RegExp(`"${name}"\\s*:`)]];

const PROPOSALS: Proposal[] = [
  {
    name: "biome",
    signs: dependsOn("@biomejs/biome"),
    glob: `*.{${SCRIPTS},json,jsonc,css}`,
    validator: `${BIN}/biome lint --reporter=github --max-diagnostics=none --no-errors-on-unmatched {file}`,
    formatter: `${BIN}/biome format --stdin-file-path={file}`,
  },
  { name: "eslint", signs: dependsOn("eslint"), glob: `*.{${SCRIPTS}}`, validator: `${BIN}/eslint --quiet {file}` },
  {
    name: "prettier",
    signs: dependsOn("prettier"),
    glob: `*.{${SCRIPTS},json,css,md,yaml,yml}`,
    formatter: `${BIN}/prettier --stdin-filepath {file}`,
  },
  { name: "tsc", signs: [["tsconfig.json"]], glob: "*.{ts,tsx,mts,cts}", validator: `${BIN}/tsc --noEmit`, warn: true },
  {
    name: "node",
    signs: [["package.json"]],
    glob: "*.{js,mjs,cjs}",
    validator: "node --check {file}",
    unless: "biome",
  },
  {
    name: "ruff",
    signs: [["ruff.toml"], [".ruff.toml"], ["pyproject.toml", /\bruff\b/]],
    glob: "*.py",
    validator: "ruff check --no-fix --no-cache --output-format concise {file}",
    formatter: "ruff format --stdin-filename {file}",
  },
  {
    name: "black",
    signs: [["pyproject.toml", /^\[tool\.black]/m]],
    glob: "*.py",
    formatter: "black --quiet --stdin-filename {file} -",
    unless: "ruff",
  },
  {
    name: "python",
    signs: [["pyproject.toml"], ["setup.py"], ["requirements.txt"]],
    glob: "*.py",
    validator: "python3 -I -m ast {file} >/dev/null",
    unless: "ruff",
  },
  { name: "gofmt", signs: [["go.mod"]], glob: "*.go", formatter: "gofmt" },
  { name: "go-vet", signs: [["go.mod"]], glob: "*.go", validator: "go vet ./...", warn: true },
  ...["2018", "2021", "2024"].map(
    (edition): Proposal => ({
      name: "rustfmt",
      signs: [["Cargo.toml", new RegExp(`^edition\\s*=\\s*"${edition}"`, "m")]],
      glob: "*.rs",
      formatter: `rustfmt --edition ${edition}`,
    }),
  ),
  { name: "cargo", signs: [["Cargo.toml"]], glob: "*.rs", validator: "cargo check --message-format short", warn: true },
  { name: "ruby", signs: [["Gemfile"]], glob: "*.rb", validator: "ruby -c {file}" },
  { name: "php", signs: [["composer.json"]], glob: "*.php", validator: "php -l {file}" },
  {
    name: "clang-format",
    signs: [[".clang-format"]],
    glob: "*.{c,h,cc,cpp,hpp}",
    formatter: "clang-format --assume-filename={file}",
  },
  { name: "shellcheck", signs: [[".shellcheckrc"]], glob: "*.sh", validator: "shellcheck --format gcc {file}" },
];

export const init = defineTool({
  name: "init",
  description: "Propose validators and formatters for this project. It writes and runs nothing.",
  level: "read",
  input: z.strictObject({}),
  prepare(_input, { project, folder }: ToolContext<ProjectHost>) {
    const { root } = project();
    const isFound = ([file, text]: Proposal["signs"][number]): boolean => {
      const bytes = readWhole(folder.placeOf(join(root, file)));
      return bytes !== null && (text?.test(decodeText(bytes)) ?? true);
    };
    return { summary: "propose checks", execute: () => ({ text: propose(root, isFound), outcome: "" }) };
  },
});

function propose(root: string, isFound: (sign: Proposal["signs"][number]) => boolean): string {
  const found = PROPOSALS.flatMap((proposal) => {
    const sign = proposal.signs.find(isFound);
    return sign ? [{ ...proposal, file: sign[0] }] : [];
  });
  const chosen = found.filter(({ unless }) => !found.some(({ name }) => name === unless));
  if (chosen.length === 0) return `Nothing in ${root} points to a known tool. The syntax check needs no setting up.`;
  const entries = (kind: "validator" | "formatter"): object =>
    Object.fromEntries(
      chosen.flatMap(({ name, glob, warn, [kind]: command }) => (command ? [[name, { glob, command, warn }]] : [])),
    );
  return [
    `Found ${[...new Set(chosen.map(({ file }) => file))].join(", ")}. Nothing was written.`,
    `Put what you want of this in ${join(root, ".hearth.json")}, then run \`hearth trust\`.`,
    JSON.stringify({ validators: entries("validator"), formatters: entries("formatter") }, null, 2),
  ].join("\n");
}
