// Two small repositories for the sessions of `npm run demo -- --web`.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { FILES } from "../support/sample-project.ts";

const testOf = (name: string, from: string, body: string) => `import assert from "node:assert/strict";
import { test } from "node:test";
import { ${name} } from "../src/${from}.js";

${body}
`;

const SHOP = {
  "package.json": '{ "name": "shop", "type": "module", "scripts": { "test": "node --test" } }\n',
  "README.md": "# Shop\n\nThe cart and the checkout of a small web shop.\n",
  "src/cart.js": `export function addItem(cart, item) {
  return { ...cart, items: [...cart.items, item] };
}

export function removeItem(cart, sku) {
  return { ...cart, items: cart.items.filter((item) => item.sku !== sku) };
}

export function itemCount(cart) {
  return cart.items.reduce((count, item) => count + item.quantity, 0);
}

export function isEmpty(cart) {
  return cart.items.length === 0;
}

export function total(cart) {
  const sum = cart.items.reduce((cents, item) => cents + item.cents * item.quantity, 0);
  return sum;
}
`,
  "src/money.js": `export function format(cents) {
  return "$" + cents / 100;
}
`,
  "src/orders.js": `export async function placeOrder(cart, gateway) {
  const receipt = await gateway.charge(cart);
  return { id: receipt.id, items: cart.items };
}
`,
  "src/slug.js": `export function slug(name) {
  return name.toLowerCase().replaceAll(" ", "-");
}
`,
  "test/cart.test.js": testOf(
    "total",
    "cart",
    'test("a total", () => assert.equal(total({ items: [{ cents: 250, quantity: 2 }] }), 500));',
  ),
  "checks/slug.js": testOf(
    "slug",
    "slug",
    'test("accents", () => assert.equal(slug("Crème Brûlée"), "creme-brulee"));',
  ),
  "checks/money.js": testOf("format", "money", 'test("thousands", () => assert.equal(format(123450), "$1,234.50"));'),
};

/** Their folders, by name. */
export function makeProjects(folder: string, env: NodeJS.ProcessEnv): Record<"shop" | "stats", string> {
  const make = (name: string, files: Record<string, string>): string => {
    const cwd = join(folder, name);
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), content);
    }
    const git = (...args: string[]) => execFileSync("git", args, { cwd, env });
    git("init", "--quiet", "--initial-branch=main");
    git("config", "user.name", "Demo");
    git("config", "user.email", "demo@example.com");
    git("add", ".");
    git("commit", "--quiet", "--message=Begin");
    return cwd;
  };
  return { shop: make("shop", SHOP), stats: make("stats", FILES) };
}
