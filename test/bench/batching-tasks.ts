// A small project, and what a model might do to it. A step holds calls that need only the results of earlier steps.
import type { ToolCall } from "../../protocol/content/content.ts";

const RESOURCES = ["orders", "customers", "products", "invoices", "refunds", "coupons"];

const route = (name: string) => `import { fetchRows } from "../store.js";

const PAGE_SIZE = 20;

/** One page of ${name}, newest first. Pages count from 1. */
export function list(db, { page = 1, owner } = {}) {
  const rows = fetchRows(db, "${name}").filter((row) => !row.deleted && (!owner || row.owner === owner));
  const start = (page - 1) * PAGE_SIZE;
  return { status: 200, body: rows.sort((a, b) => b.id - a.id).slice(start, start + PAGE_SIZE) };
}

export function create(db, fields) {
  if (!fields.owner) return { status: 400, body: { error: "Each of the ${name} needs an owner." } };
  const row = { ...fields, id: (db.${name} ??= []).length + 1 };
  db.${name}.push(row);
  return { status: 201, body: row };
}

export function remove(db, id) {
  const row = db.${name}?.find((each) => each.id === id && !each.deleted);
  if (!row) return { status: 404, body: { error: \`None of the ${name} has the id \${id}.\` } };
  row.deleted = true;
  return { status: 204 };
}
`;

const ROUTES = RESOURCES.map((name) => `src/routes/${name}.js`);
const STORE = "src/store.js";
const TESTS = "test/routes.test.js";

export const FILES: Record<string, string> = {
  "package.json": '{ "name": "shop", "type": "module" }\n',
  [STORE]: "export function fetchRows(db, table) {\n  return [...(db[table] ?? [])];\n}\n",
  [TESTS]: `import assert from "node:assert/strict";

for (const name of ${JSON.stringify(RESOURCES)}) {
  const { create, list, remove } = await import(\`../src/routes/\${name}.js\`);
  const db = {};
  assert.equal(create(db, { owner: "ada" }).status, 201);
  assert.equal(list(db).body.length, 1);
  assert.equal(remove(db, 1).status, 204);
  console.log("ok", name);
}
`,
  ...Object.fromEntries(RESOURCES.map((name, index) => [ROUTES[index], route(name)])),
};

const read = (path: string) => ({ tool: "read_file", input: { path } });
const grep = (pattern: string) => ({ tool: "grep", input: { pattern } });
const edit = (path: string, from: string, to: string, more = {}) => ({
  tool: "edit_file",
  input: { path, old_string: from, new_string: to, ...more },
});
const runTests = { tool: "bash", input: { command: `node ${TESTS}` } };

export const TASKS: Record<string, { prompt: string; steps: ToolCall[][] }> = {
  "Explain the code": {
    prompt: "How does a request get its rows, and do all the routes agree?",
    steps: [[{ tool: "glob", input: { pattern: "*.js" } }, read("package.json")], [STORE, ...ROUTES].map(read)],
  },
  "Fix one line": {
    prompt: "Coupons should come 50 to a page.",
    steps: [[grep("PAGE_SIZE =")], [read(ROUTES[5])], [edit(ROUTES[5], "SIZE = 20", "SIZE = 50"), runTests]],
  },
  "Add a feature": {
    prompt: "Add a way to get one order by its id, with a test.",
    steps: [
      [grep("orders")],
      [STORE, ROUTES[0], TESTS].map(read),
      [
        edit(
          STORE,
          "];\n}\n",
          "];\n}\n\nexport const findRow = (db, table, id) => db[table]?.find((row) => row.id === id);\n",
        ),
        edit(ROUTES[0], "{ fetchRows }", "{ fetchRows, findRow }"),
        edit(
          ROUTES[0],
          "export function create",
          'export function get(db, id) {\n  const row = findRow(db, "orders", id);\n' +
            "  return row && !row.deleted ? { status: 200, body: row } : { status: 404 };\n}\n\nexport function create",
        ),
        edit(
          TESTS,
          "for (const name",
          'const { get } = await import("../src/routes/orders.js");\n' +
            "assert.equal(get({ orders: [{ id: 7 }] }, 7).status, 200);\n\nfor (const name",
        ),
        runTests,
      ],
    ],
  },
  "Rename in 7 files": {
    prompt: "Rename fetchRows to selectRows.",
    steps: [
      [grep("fetchRows")],
      [...[STORE, ...ROUTES].map((path) => edit(path, "fetchRows", "selectRows", { replace_all: true })), runTests],
    ],
  },
};
