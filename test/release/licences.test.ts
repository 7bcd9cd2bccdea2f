import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { NOTICES, noticesFor } from "../../scripts/licences.mjs";
import { contents, nodeLicenceFile } from "../../scripts/release/contents.mjs";
import { FILE_NAMES } from "../../tools/syntax/languages.ts";
import { ROOT } from "../support/index.ts";

function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), "hearth-licences-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

function bundling(manifest, files = { LICENSE: "Its terms." }) {
  const own = {
    "package.json": JSON.stringify({ name: "x", version: "1.0.0", ...manifest }),
    "index.js": "",
    ...files,
  };
  const root = folderWith(Object.fromEntries(Object.entries(own).map(([at, text]) => [`node_modules/x/${at}`, text])));
  return () => noticesFor(root, ["client/main.ts", "node_modules/x/index.js", "(disabled):node_modules/y/index.js"]);
}

/** The text under the first title that holds these words. */
function noticeOf(notices, title) {
  const pieces = notices.split(/^={80}\n(.+)\n={80}\n/m);
  const at = pieces.findIndex((piece, index) => index % 2 === 1 && piece.includes(title));
  expect(at, title).toBeGreaterThan(0);
  return pieces[at + 1];
}

test("nothing is bundled without a text, or under a licence that is not permitted", () => {
  const license = "MIT";
  for (const files of [
    {},
    { LICENSE: "\n" },
    { NOTICE: "Thanks." },
    { "license.js": "0" },
    { "licenses/COPYING": "Z" },
  ])
    expect(bundling({ license }, files)).toThrow(/x 1.0.0 ships no text.*packages.json/);
  expect(bundling({})).toThrow("x 1.0.0 names no licence");
  for (const license of ["GPL-3.0-only", "MIT AND GPL-3.0-only", "(MIT OR ISC) AND MPL-2.0", "SEE LICENSE IN LICENSE"])
    expect(bundling({ license })).toThrow(`x 1.0.0 is under ${license}, so it cannot be bundled. Permitted: MIT,`);
  for (const comment of ["// node_modules/@a/b/i.js", "//#region ../node_modules/.pnpm/@a+b@1/node_modules/@a/b/i.js"])
    expect(bundling({ license }, { LICENSE: "Terms.", "index.js": `${comment}\r\n` })).toThrow("holds a copy of @a/b,");
  expect(bundling({ license, name: "unpdf", version: "0.0.1" })).toThrow(/describes unpdf .* against 0.0.1/);

  const notices = bundling(
    { license: "(GPL-3.0-only OR MIT)" },
    { LICENSE: "Its own.", "copied/LICENSE": "Theirs." },
  )();
  expect(noticeOf(notices, "x 1.0.0")).toMatch(/Its own.*Theirs/s);
});

test("the npm package carries the notices of the programs and the page", () => {
  const notices = readFileSync(join(ROOT, "dist", NOTICES), "utf8");
  for (const [title, text] of Object.entries({
    "preact ": /Jason Miller.*Permission is hereby granted/s,
    "boolbase ": /Felix Boehm.*Permission to use/s,
    "PDF.js 5": /Mozilla Foundation.*END OF TERMS AND CONDITIONS/s,
    "openai ": /Nathan LaFreniere/,
    "esbuild ": /Evan Wallace/,
  }))
    expect(noticeOf(notices, title)).toMatch(text);

  // Packing the checkout itself would run `prepare`, which rebuilds dist/ under the other tests.
  const manifest = { ...JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")), scripts: {} };
  const cwd = folderWith({ "package.json": JSON.stringify(manifest), [`dist/${NOTICES}`]: notices });
  const env = { PATH: process.env.PATH, HOME: cwd, npm_config_update_notifier: "false" };
  const packed = execFileSync("npm", ["pack", "--dry-run", "--json", "--offline"], { cwd, env, encoding: "utf8" });
  expect(packed).toContain(`"dist/${NOTICES}"`);
});

test.runIf(nodeLicenceFile())("the executable carries those, and the notices of its binaries and each grammar", () => {
  const files = contents();
  const notices = files[NOTICES];
  expect(notices.includes(readFileSync(join(ROOT, "dist", NOTICES), "utf8"))).toBe(true);
  for (const [title, text] of Object.entries({
    "Node.js v": /Node\.js contributors.*OpenSSL/s,
    "SQLite 3": /disclaims copyright/,
    "ripgrep 15": /Andrew Gallant.*Permission is hereby granted/s,
    "PCRE2 10": /Philip Hazel.*Redistribution and use/s,
  }))
    expect(noticeOf(notices, title)).toMatch(text);

  const grammars = Object.keys(files).flatMap((path) => path.match(/wasm\/(tree-sitter-.+)\.wasm$/)?.[1] ?? []);
  expect(grammars.sort()).toEqual(
    Object.keys(FILE_NAMES)
      .map((name) => `tree-sitter-${name}`)
      .sort(),
  );
  for (const grammar of grammars) expect(noticeOf(notices, grammar)).toContain("Permission is hereby granted");
});
