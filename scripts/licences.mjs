// The notices that must go with other people's code. `licences/README.md` describes the table that fills their gaps.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const NOTICES = "THIRD-PARTY-LICENSES.txt";

/** SPDX names of licences that ask for no more than a notice. `blessing` is SQLite's. */
const PERMITTED = [
  ...["MIT", "ISC", "0BSD", "BSD-2-Clause", "BSD-3-Clause", "Apache-2.0", "Apache-2.0 WITH LLVM-exception"],
  ...["Unicode-3.0", "Unlicense", "blessing"],
];
const TABLE = "scripts/licences/packages.json";
const LICENCE_FILE = /^(licen[sc]e|copying)/i;
const NOTICE_FILE = /^(licen[sc]e|copying|(copyright|third.?party.?)?notice)(?!.*\.([cm]?[jt]s|map|json)$)/i;
/** The comment that esbuild and Rolldown put above each module of a bundle. */
const INLINED = /^\s*\/\/(?: |#region )\S*node_modules\/((?:@[^/\s]+\/)?[^/\s]+)\/\S+$/gm;

const checkout = join(import.meta.dirname, "..");
const read = (...path) => readFileSync(join(...path), "utf8").replaceAll("\r\n", "\n");
const table = JSON.parse(read(checkout, TABLE));

export function notice(title, text) {
  return `${"=".repeat(80)}\n${title}\n${"=".repeat(80)}\n\n${text.trim()}\n\n`;
}

function checkPermitted(title, licence) {
  if (typeof licence !== "string") throw new Error(`${title} names no licence, so it cannot be bundled.`);
  const names = licence.replace(/[()]/g, "").split(/ (?:AND|OR) /);
  const permitted = names.filter((name) => PERMITTED.includes(name));
  if (permitted.length < (licence.includes(" AND ") ? names.length : 1))
    throw new Error(`${title} is under ${licence}, so it cannot be bundled. Permitted: ${PERMITTED.join(", ")}.`);
}

function textOf(title, { licence, copyright = [], texts = licence.split(/ (?:AND|WITH) /), from }) {
  checkPermitted(title, licence);
  const terms = texts.map((name) => read(checkout, "scripts", "licences", `${name}.txt`));
  return [`Licence: ${licence}\nSource of this notice: ${from}`, copyright.join("\n"), ...terms]
    .filter(Boolean)
    .join("\n\n");
}

/** At any depth, since code that a package copied from another often has its licence beside it. */
function noticeFiles(folder, within = "") {
  return readdirSync(join(folder, within), { withFileTypes: true }).flatMap((entry) => {
    const path = within + entry.name;
    if (entry.isDirectory()) return entry.name === "node_modules" ? [] : noticeFiles(folder, `${path}/`);
    return NOTICE_FILE.test(entry.name) && read(folder, path).trim() ? [path] : [];
  });
}

/**
 * The notices of a package and of what it holds. `bundled` are the paths of its files that are used. Throws if a text
 * is missing or a licence is not permitted.
 */
export function packageNotice(folder, bundled = []) {
  const { name, version, license } = JSON.parse(read(folder, "package.json"));
  const title = `${name} ${version}`;
  checkPermitted(title, license);
  const { own, holds = [], credit, version: checked = version } = table[name] ?? {};
  if (checked !== version)
    throw new Error(`${TABLE} describes ${name} ${checked}. Check its entry against ${version}, and set the version.`);

  const files = noticeFiles(folder).sort();
  if (!own && !files.some((path) => !path.includes("/") && LICENCE_FILE.test(path)))
    throw new Error(`${title} ships no text of its licence. Find it upstream, and add it to ${TABLE} as "own".`);
  for (const file of bundled.filter((path) => existsSync(path)))
    for (const [, inlined] of read(file).matchAll(INLINED))
      if (!holds.some((part) => part.name === inlined))
        throw new Error(`${title} holds a copy of ${inlined}, which has no notice. Add it to ${TABLE} under "holds".`);

  const texts = files.map((path) => (files.length > 1 ? `--- ${path}\n\n` : "") + read(folder, path).trim());
  return [
    notice(title, [own && textOf(title, own), ...texts, credit].filter(Boolean).join("\n\n")),
    ...holds.map((part) => notice(`${part.name} (in ${name})`, textOf(`${part.name} in ${title}`, part))),
  ].join("");
}

/** The notices of each package that any of these inputs of esbuild belongs to, and of the helpers that esbuild adds. */
export function noticesFor(root, files) {
  const packages = new Map([[join(checkout, "node_modules", "esbuild"), []]]);
  for (const file of new Set(files)) {
    const [folder] = file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/) ?? [];
    if (!folder || file.startsWith("(disabled)")) continue;
    packages.set(join(root, folder), [...(packages.get(join(root, folder)) ?? []), join(root, file)]);
  }
  const notices = [...packages].map(([folder, bundled]) => packageNotice(folder, bundled));
  return [...new Set(notices)].sort().join("");
}
