// What the single executable carries: the files of an installed copy that are read at run time.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { importSource, root } from "../import-source.mjs";
import { NOTICES, notice, packageNotice } from "../licences.mjs";

const grammars = Object.keys((await importSource("tools/syntax/languages.ts")).FILE_NAMES);

const PACKAGES = {
  "better-sqlite3": /^(lib\/.*|build\/Release\/better_sqlite3\.node)$/,
  bindings: /^bindings\.js$/,
  "file-uri-to-path": /^index\.js$/,
  "@vscode/ripgrep": /^lib\/index\.js$/,
  [`@vscode/ripgrep-${process.platform}-${process.arch}`]: /^bin\//,
  "@vscode/tree-sitter-wasm": new RegExp(`^wasm/tree-sitter-(${grammars.join("|")})\\.wasm$`),
};

/** By path, with forward slashes. */
export function contents() {
  const paths = [
    ...filesIn("dist", /^([^/]+\.(cjs|mjs|wasm)|ignore-all\.txt)$/),
    ...filesIn("dist/web", /./),
    ...filesIn("migrations", /\.sql$/),
    ...Object.entries(PACKAGES).flatMap(([name, wanted]) => [
      `node_modules/${name}/package.json`,
      ...filesIn(`node_modules/${name}`, wanted),
    ]),
    "LICENSE",
  ];
  return { ...Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path))])), [NOTICES]: notices() };
}

function filesIn(folder, wanted) {
  const paths = readdirSync(join(root, folder), { recursive: true })
    .map((name) => name.replaceAll("\\", "/"))
    .filter((name) => wanted.test(name) && statSync(join(root, folder, name)).isFile());
  if (paths.length === 0) throw new Error(`Nothing in ${folder} matches ${wanted}. Run \`npm ci\`.`);
  return paths.sort().map((name) => `${folder}/${name}`);
}

function notices() {
  return [
    notice(`Node.js ${process.version}`, nodeLicence()),
    ...Object.keys(PACKAGES).map((name) => packageNotice(join(root, "node_modules", name))),
    readFileSync(join(root, "dist", NOTICES), "utf8"),
  ].join("");
}

export function nodeLicenceFile() {
  const places = ["LICENSE", "../LICENSE", "../share/doc/nodejs/LICENSE"];
  return places.map((place) => join(dirname(process.execPath), place)).find(existsSync);
}

function nodeLicence() {
  const file = nodeLicenceFile();
  if (!file) throw new Error(`Node's LICENSE is not beside ${process.execPath}. Build with a Node from nodejs.org.`);
  return readFileSync(file, "utf8");
}
