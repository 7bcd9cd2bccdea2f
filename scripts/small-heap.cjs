// Runs before the daemon's code. V8's young heap would grow by some 30 MB, which a flag prevents. But once any flag is
// set, Node compiles its own modules afresh, so those that a first turn needs are loaded before.
const FOR_A_TURN =
  "assert child_process cluster crypto fs/promises http os perf_hooks timers/promises vm worker_threads zlib";
for (const name of FOR_A_TURN.split(" ")) require(`node:${name}`);
// zod reads this as it builds each schema. Left alone, it compiles a parser for each object that it first meets.
globalThis.__zod_globalConfig = { jitless: true };
require("node:v8").setFlagsFromString("--semi-space-growth-factor=1");
// The old heap would fill with garbage to four times what is alive in it.
require("node:v8").setFlagsFromString("--heap-growing-percent=20");
