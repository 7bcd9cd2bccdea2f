import { parentPort } from "node:worker_threads";
import { messageOf } from "../../protocol/errors.ts";
import { commandParts, commandPatterns, commandSequence, commandTraces } from "./command-parts.ts";
import { outline } from "./symbols.ts";
import { syntaxError } from "./syntax-error.ts";

/** All that the worker can do. A job takes one value and returns one, both plain data. */
const JOBS = { commandParts, commandPatterns, commandSequence, commandTraces, outline, syntaxError };

export type JobName = keyof typeof JOBS;
export type JobInput<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[0];
export type JobOutput<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>;
export type JobReply = { id: number; output: unknown } | { id: number; error: string };

parentPort?.on("message", async ({ id, name, input }: { id: number; name: JobName; input: never }) => {
  const reply: JobReply = await JOBS[name](input).then(
    (output) => ({ id, output }),
    (error) => ({ id, error: messageOf(error) }),
  );
  parentPort?.postMessage(reply);
});
