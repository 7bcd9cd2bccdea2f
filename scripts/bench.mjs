// Usage: npm run bench -- [SUITE] [ARGS]. docs/performance.md describes the suites.
import { importSource } from "./import-source.mjs";

const SUITES = ["peers", "growth", "soak", "watches", "batching", "diagnostics", "tasks", "undo", "page"];

const [suite = SUITES[0], ...args] = process.argv[2]?.startsWith("-")
  ? [undefined, ...process.argv.slice(2)]
  : process.argv.slice(2);
if (!SUITES.includes(suite)) {
  console.error(`There is no suite ${suite}. The suites are: ${SUITES.join(", ")}.`);
  process.exit(2);
}
await (await importSource(`test/bench/${suite}.ts`)).main(args);
