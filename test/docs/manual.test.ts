import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { command as run } from "../../client/cli/commands/run.ts";
import { COMMANDS } from "../../client/cli/commands.ts";
import { DEFAULT_SETTINGS, PROJECT_KEYS, Settings } from "../../protocol/settings/settings.ts";
import { BUILT_IN_COMMANDS } from "../../protocol/settings/slash-commands.ts";

const ROOT = join(import.meta.dirname, "../..");
const PAGES = readdirSync(join(ROOT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

const prose = (page) => readFileSync(join(ROOT, page), "utf8").replace(/^```.*?^```/gms, "");
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const missing = (names, text, start) => names.filter((name) => !new RegExp(`\`${start}${name}[\` ]`).test(text));

/** As GitHub makes them. */
const anchors = (page) =>
  captures(prose(page), /^#+ (.+)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every relative link and anchor resolves", () => {
  const links = ["README.md", ...PAGES].flatMap((page) =>
    captures(prose(page), /\]\((?!\w+:)([^)]+)\)/g).map((link) => ({ page, link })),
  );
  const dead = links.filter(({ page, link }) => {
    const [path, anchor] = link.split("#");
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchors(target).includes(anchor));
  });
  expect(links.length).toBeGreaterThan(PAGES.length);
  expect(dead).toEqual([]);
});

test("the README's table lists each page once", () => {
  expect(captures(prose("README.md"), /^\| \[.+?\]\((docs\/.+?)\)/gm).sort()).toEqual(PAGES.toSorted());
});

test("each setting has one row, with its default", () => {
  const [tables, inProject] = prose("docs/settings.md").split(/^## In a .*/m);
  const rows = [...tables.matchAll(/^\| (`.+?`) \|(.*?)\|/gm)].flatMap(([, keys, shown]) =>
    captures(keys, /`(\w+)`/g).map((key) => [key, shown.replaceAll("`", "").trim()]),
  );
  expect(rows.map(([key]) => key).sort()).toEqual(Object.keys(Settings.shape).sort());

  // The default model depends on the provider, so its row is a link.
  const plain = Object.entries(DEFAULT_SETTINGS).filter(([key, value]) => typeof value !== "object" && key !== "model");
  expect(Object.fromEntries(rows)).toMatchObject(Object.fromEntries(plain.map(([key, value]) => [key, `${value}`])));
  expect(missing(PROJECT_KEYS, inProject, "")).toEqual([]);
});

test("every command, turn flag and slash command is mentioned", () => {
  expect(missing(Object.keys(COMMANDS), prose("docs/cli.md"), "hearth ")).toEqual([]);
  expect(missing(Object.keys(run.flags), prose("docs/cli.md"), "--")).toEqual([]);
  expect(missing(BUILT_IN_COMMANDS, prose("docs/terminal.md"), "/")).toEqual([]);
});
