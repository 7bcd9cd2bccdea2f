// Packs the VS Code extension into release/, or into the folder that is given, and prints the file's path last.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { build } from "esbuild";
import { zipSync } from "fflate";
import { NOTICES, noticesFor } from "./licences.mjs";

const SOURCE = "client/editors/vscode";
const TYPES = {
  vsixmanifest: "text/xml",
  json: "application/json",
  cjs: "application/javascript",
  js: "application/javascript",
  css: "text/css",
  svg: "image/svg+xml",
  md: "text/markdown",
  txt: "text/plain",
};

const root = join(import.meta.dirname, "..");
const read = (path) => readFileSync(join(root, path));
const { version } = JSON.parse(read("package.json"));
const manifest = { ...JSON.parse(read(`${SOURCE}/manifest.json`)), version };

const common = { absWorkingDir: root, outdir: root, bundle: true, minify: true, metafile: true, write: false };
const bundles = await Promise.all([
  build({
    ...common,
    entryPoints: { host: `${SOURCE}/host/main.ts` },
    outExtension: { ".js": ".cjs" },
    platform: "node",
    target: "node20",
    external: ["vscode"],
    define: {
      HEARTH_VERSION: JSON.stringify(version),
      HEARTH_BUILD: String(Date.now()),
      "import.meta.dirname": "__dirname",
    },
  }),
  build({
    ...common,
    entryPoints: { "panel/main": `${SOURCE}/panel/main.tsx` },
    tsconfig: "tsconfig.web.json",
    target: "es2022",
  }),
]);

const sources = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const built = bundles.flatMap(({ outputFiles }) => outputFiles);
const contents = {
  ...Object.fromEntries(built.map(({ path, contents }) => [relative(root, path).replaceAll("\\", "/"), contents])),
  "package.json": JSON.stringify(manifest, null, 2),
  "icon.svg": read(`${SOURCE}/icon.svg`),
  "README.md": read(`${SOURCE}/README.md`),
  "LICENSE.txt": read("LICENSE"),
  [NOTICES]: noticesFor(root, sources),
};

const xml = (text) => `<?xml version="1.0" encoding="utf-8"?>\n${text}\n`;
const asset = (type, path) =>
  `<Asset Type="Microsoft.VisualStudio.${type}" Path="extension/${path}" Addressable="true"/>`;
const defaults = Object.entries(TYPES).map(
  ([ending, type]) => `<Default Extension=".${ending}" ContentType="${type}"/>`,
);
const files = {
  "[Content_Types].xml": xml(
    `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">${defaults.join("")}</Types>`,
  ),
  "extension.vsixmanifest":
    xml(`<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="${manifest.name}" Version="${version}" Publisher="${manifest.publisher}"/>
    <DisplayName>${manifest.displayName}</DisplayName>
    <Description>${manifest.description}</Description>
    <License>extension/LICENSE.txt</License>
    <Properties>
      <Property Id="Microsoft.VisualStudio.Code.Engine" Value="${manifest.engines.vscode}"/>
      <Property Id="Microsoft.VisualStudio.Code.ExtensionKind" Value="${manifest.extensionKind}"/>
    </Properties>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets>
    ${asset("Code.Manifest", "package.json")}
    ${asset("Services.Content.Details", "README.md")}
    ${asset("Services.Content.License", "LICENSE.txt")}
  </Assets>
</PackageManifest>`),
  ...Object.fromEntries(Object.entries(contents).map(([name, content]) => [`extension/${name}`, content])),
};

const folder = process.argv[2] ? resolve(process.env.INIT_CWD ?? ".", process.argv[2]) : join(root, "release");
const path = join(folder, `hearth-${version}.vsix`);
mkdirSync(folder, { recursive: true });
writeFileSync(
  path,
  zipSync(Object.fromEntries(Object.entries(files).map(([name, data]) => [name, Buffer.from(data)]))),
);
console.log(path);
