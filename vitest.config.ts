import { availableParallelism } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

/** These crash or flood the daemon over and over, or take long. They run with `npm run test:slow`, or when they are named. */
const SLOW = [
  "test/{crash,eval}/*.test.ts",
  "test/client/acp/acp.test.ts",
  "test/client/cli/logs.test.ts",
  "test/daemon/agent/frozen.test.ts",
  "test/daemon/automation/watches.test.ts",
  "test/daemon/extensions/mcp.test.ts",
  "test/daemon/goals/lasting.test.ts",
  "test/daemon/landing/landing.test.ts",
  "test/daemon/providers/{anthropic,clouds,hosted,local,streams}.test.ts",
  "test/daemon/sessions/kills.test.ts",
  "test/daemon/store/storage.test.ts",
  "test/daemon/server/lifecycle.test.ts",
  "test/tools/changes/writing.test.ts",
  "test/tools/forge/contract.test.ts",
  "test/tools/language/language-servers.test.ts",
  "test/tools/shell/unruly-processes.test.ts",
  "test/tools/web/read-docs.test.ts",
];
const isSlowRun = process.env.HEARTH_TEST_SLOW === "1";
const namesFiles = process.argv.some((word) => /(^|\/)test\//.test(word));

export default defineConfig({
  define: { HEARTH_VERSION: '"0.0.0"', HEARTH_BUILD: "0" },
  resolve: { alias: { "hearth-agent": join(import.meta.dirname, "dist", "sdk.js") } },
  test: {
    include: isSlowRun ? SLOW : ["test/**/*.test.ts"],
    exclude: isSlowRun || namesFiles ? [] : SLOW,
    // The built library runs as users get it, and not through Vite.
    server: { deps: { external: [/\/dist\/sdk\.js$/] } },
    // Tests mostly wait for other processes, so there is room for more files at once than there are cores.
    maxWorkers: Math.ceil(availableParallelism() * 1.5),
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
