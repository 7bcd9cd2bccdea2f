/**
 * The daemon starts with a flag that keeps V8's young heap from growing by some 30 MB. V8 takes that flag back, for the
 * whole process, each time it sets up the heap of a thread.
 */
export function keepYoungHeapSmall(): void {
  process.on("worker", (worker) => {
    worker.once("online", async () => (await import("node:v8")).setFlagsFromString("--semi-space-growth-factor=1"));
  });
}
