// Bundles the page of `hearth web` into dist/web, with a compressed copy beside each file.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";

const SOURCE = "client/web/page";

/** `bundle` is esbuild's `build`, with the options that all programs share. */
export async function page(root, bundle) {
  const outdir = join(root, "dist", "web");
  const { outputFiles, metafile } = await bundle({
    entryPoints: [`${SOURCE}/main.tsx`],
    outdir,
    tsconfig: "tsconfig.web.json",
    platform: "browser",
    target: "es2022",
    mainFields: ["browser", "module", "main"],
    external: [],
    splitting: true,
    minify: true,
    publicPath: "/",
    entryNames: "[name]-[hash]",
    chunkNames: "[name]-[hash]",
    loader: { ".svg": "file" },
    write: false,
  });
  const main = Object.keys(metafile.outputs).find((path) => metafile.outputs[path].entryPoint === `${SOURCE}/main.tsx`);
  const { cssBundle, imports } = metafile.outputs[main];
  const needed = imports.filter(({ kind }) => kind === "import-statement");
  const tags = [
    // It holds the styles of the lazy chunks too.
    cssBundle ? `<link rel="stylesheet" href="/${basename(cssBundle)}">` : "",
    ...needed.map(({ path }) => `<link rel="modulepreload" href="/${basename(path)}">`),
    `<script type="module" src="/${basename(main)}"></script>`,
  ];
  const html = readFileSync(join(root, SOURCE, "index.html"), "utf8")
    .replace(/<script[^>]*main\.\w+"[^>]*><\/script>|<link[^>]*main\.css"[^>]*>/g, "")
    .replace("</head>", `${tags.join("")}</head>`);

  mkdirSync(outdir, { recursive: true });
  const write = (name, content) => {
    writeFileSync(join(outdir, name), content);
    writeFileSync(join(outdir, `${name}.gz`), gzipSync(content, { level: 9 }));
  };
  write("index.html", html);
  for (const { path, contents } of outputFiles)
    if (!path.endsWith(".css") || basename(path) === basename(cssBundle)) write(basename(path), contents);
  for (const name of readdirSync(join(root, SOURCE)))
    if (name.endsWith(".svg")) write(name, readFileSync(join(root, SOURCE, name)));
}
