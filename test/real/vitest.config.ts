import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";

export default defineConfig({
  ...base,
  test: { ...base.test, include: ["test/real/*.real.ts"], reporters: ["verbose"], testTimeout: 120_000 },
});
