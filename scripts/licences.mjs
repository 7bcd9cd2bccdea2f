// The notices that must go with other people's code.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const NOTICES = "THIRD-PARTY-LICENSES.txt";

export function notice(title, text) {
  return `${"=".repeat(80)}\n${title}\n${"=".repeat(80)}\n\n${text.trim()}\n\n`;
}

export function packageNotice(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[sc]e|copying|notice)/i.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), "utf8"));
  if (texts.length === 0 && !license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  if (name === "unpdf")
    texts.push(
      "It holds PDF.js, copyright Mozilla Foundation, under the Apache License 2.0: https://www.apache.org/licenses/LICENSE-2.0",
    );
  return notice(`${name} ${version}`, texts.join("\n") || `Licence: ${license}. The package has no text of it.`);
}

/** One notice for each package that any of these source files belongs to. */
export function noticesFor(root, files) {
  const folders = files.flatMap((file) => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  const notices = [...new Set(folders)].map((folder) => packageNotice(join(root, folder)));
  return [...new Set(notices)].sort().join("");
}
