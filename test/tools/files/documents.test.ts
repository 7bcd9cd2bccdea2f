import { expect, test } from "vitest";
import { call, startSession } from "../../support/index.ts";
import { runTool } from "../calls.ts";

/** A PDF with a page for each text. It has no table of offsets, which a reader then builds itself. */
function pdf(texts: string[], { trailer = "", comment = "\0" } = {}): string {
  const font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>";
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${texts.length}/Kids[${texts.map((_, at) => `${3 + 2 * at} 0 R`).join(" ")}]>>`,
    ...texts.flatMap((text, at) => {
      const content = `BT /F 12 Tf 20 50 Td (${text}) Tj ET`;
      const page = `<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 99]/Contents ${4 + 2 * at} 0 R${font}>>`;
      return [page, `<</Length ${content.length}>>\nstream\n${content}\nendstream`];
    }),
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join("");
  return `%PDF-1.4\n%${comment}\n${body}trailer\n<</Root 1 0 R${trailer}>>\n%%EOF\n`;
}

const HASH = `<${"ab".repeat(32)}>`;
const NOTEBOOK = {
  nbformat: 4,
  cells: [
    { cell_type: "markdown", source: ["# Café\r\n", "![](data:image/png;base64,SECRETPIXELS)"] },
    {
      cell_type: "code",
      execution_count: 7,
      source: "plot()",
      outputs: [
        { output_type: "stream", text: Array(2000).fill("a row\n") },
        { output_type: "display_data", data: { "image/png": "SECRETPIXELS", "text/plain": ["<Figure>"] } },
        { output_type: "error", ename: "E", evalue: "", traceback: ["\u001b[31mKeyError\u001b[0m: 1"] },
      ],
    },
  ],
};

test("the model gets pages, cells and sizes, and a program gets what it always did unless it asks", async () => {
  const { h, model, session } = await startSession({
    files: {
      "a.pdf": pdf(["One", "Caf\\351", "", "Four"]),
      "text.pdf": pdf(["Plain"], { comment: "" }),
      "scan.pdf": pdf([""]),
      "locked.pdf": pdf(["x"], {
        trailer: `/ID[${HASH}${HASH}]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${HASH}/U${HASH}>>`,
      }),
      "cut.pdf": "%PDF-1.7\n\0\0",
      "n.ipynb": `\uFEFF${JSON.stringify(NOTEBOOK, null, 1)}`,
      "bad.ipynb": "<<<<<<< HEAD\n",
      "d/a.txt": "x".repeat(1536),
      "d/one/x": "",
      ...Object.fromEntries(Array.from({ length: 1001 }, (_, at) => [`d/many/${at}`, ""])),
    },
  });
  const reads = [
    { path: "a.pdf", offset: 2, limit: 2 },
    ...["scan.pdf", "locked.pdf", "cut.pdf", "n.ipynb", "bad.ipynb"].map((path) => ({ path })),
    { path: "n.ipynb", offset: 3 },
    { path: "n.ipynb", raw: true, limit: 2 },
  ];
  const calls = [...reads.flatMap((input) => call("read_file", input).calls), ...call("list_dir", { path: "d" }).calls];
  model.script({ calls }, "Seen.");
  await session.send("Look.");
  const [pages, scan, locked, cut, cells, bad, past, raw, listing] = model.requests[1].results.map(({ text }) => text);
  expect(pages).toMatch(/^--- page 2 of 4 ---\nCafé\n--- page 3 of 4 ---\n\[This page has no text.*\n.*offset=4/);
  expect(scan).toContain("may be a scan");
  expect(locked).toContain("needs a password");
  expect(cut).toContain("damaged");
  expect(cells).toMatch(
    /^--- cell 1: markdown ---\n# Café\n.*cell 2: code \[7\].*<Figure>\n\[image\/png is not shown\]\nKeyError: 1\n.*raw=true/s,
  );
  expect(cells).not.toContain("SECRETPIXELS");
  expect(cells.length).toBeLessThan(2500);
  expect(bad).toMatch(/^1\t<<<<<<< HEAD\n.*not a valid notebook/);
  expect(past).toContain("counts cells");
  expect(raw).toMatch(/^1\t\{\n2\t "nbformat": 4,/);
  expect(listing).toMatch(/^many\/ \(over 1000 entries\)\none\/ \(1 entry\)\na\.txt \(1\.5 KiB\)/);

  const op = async (tool, input) => (await runTool(h, tool, input)).text;
  expect(await op("read_file", { path: "n.ipynb" })).toMatch(/^1\t\{\n/);
  expect(await op("read_file", { path: "n.ipynb", raw: false })).toMatch(/^--- cell 1/);
  expect(await op("read_file", { path: "text.pdf" })).toMatch(/^1\t%PDF/);
  expect(await op("read_file", { path: "a.pdf", offset: 4 })).toBe("--- page 4 of 4 ---\nFour");
  expect(await op("list_dir", { path: "d" })).toBe("many/\none/\na.txt");
  expect(await op("list_dir", { path: "d", sizes: true })).toContain("a.txt (1.5 KiB)");
});
