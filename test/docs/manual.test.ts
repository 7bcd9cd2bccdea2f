import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "../..");
const PAGES = readdirSync(join(ROOT, "docs"), { recursive: true })
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

const prose = (page) => readFileSync(join(ROOT, page), "utf8").replace(/^```.*?^```/gms, "");
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** As GitHub makes them. */
const anchors = (page) =>
  captures(prose(page), /^#+ (.+)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every relative link and anchor resolves", () => {
  const links = ["README.md", "AGENTS.md", ...PAGES].flatMap((page) =>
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

test("the contents list each page once", () => {
  const listed = captures(prose("docs/README.md"), /^\| \[.+?\]\((.+?)\)/gm).map((path) => `docs/${path}`);
  expect([...listed, "docs/README.md"].sort()).toEqual(PAGES.toSorted());
});

test("every page that the source or the manual names by its path exists", () => {
  const sources = ["protocol", "tools", "daemon", "client", "scripts", "test/eval"].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true })
      .filter((name) => /\.(ts|mjs|cjs)$/.test(name))
      .map((name) => `${folder}/${name}`),
  );
  const named = [...sources, ...PAGES, "AGENTS.md"].flatMap((file) =>
    captures(prose(file), /(?<![\w.])(docs\/[\w/-]+\.md)/g).map((path) => ({ file, path })),
  );
  expect(named).not.toEqual([]);
  expect(named.filter(({ path }) => !PAGES.includes(path))).toEqual([]);
});
