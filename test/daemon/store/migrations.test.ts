import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../support/index.ts";

test("migrations are numbered from 001 with no gap or double, since a database counts them by position", () => {
  const names = readdirSync(join(ROOT, "migrations")).sort();
  const numbered = (index) => expect.stringMatching(`^${String(index + 1).padStart(3, "0")}-[a-z-]+\\.sql$`);
  expect(names).toEqual(names.map((_, index) => numbered(index)));
});
