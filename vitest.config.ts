import { availableParallelism } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

export default defineConfig({
  define: { HEARTH_VERSION: '"0.0.0"', HEARTH_BUILD: "0" },
  resolve: { alias: { "hearth-agent": join(import.meta.dirname, "dist", "sdk.js") } },
  test: {
    include: ["test/**/*.test.ts"],
    // The built library runs as users get it, and not through Vite.
    server: { deps: { external: [/\/dist\/sdk\.js$/] } },
    // Tests mostly wait for other processes, so there is room for more files at once than there are cores.
    maxWorkers: Math.ceil(availableParallelism() * 1.5),
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
