import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";

export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ["test/web/*.web.ts"],
    maxWorkers: 2,
    testTimeout: 180_000,
    expect: { poll: { timeout: 15_000 } },
  },
});
