import { join } from "node:path";
import type { Env } from "../../../protocol/environment.ts";
import { HearthError, messageOf } from "../../../protocol/errors.ts";
import { onlyAnswer } from "../../../tools/only-answer.ts";
import type { AccessToken, Endpoint } from "../common/provider.ts";

export interface FoundCredentials {
  access: AccessToken;
  headers: Record<string, string>;
  baseURL: string | undefined;
}

/**
 * What the SDK finds by itself: a profile on disk, or workload identity. It looks in `process.env`, so it is asked in
 * a worker whose environment is the client's.
 */
export async function profileCredentials(
  env: Env,
  baseURL: string,
): Promise<(Pick<Endpoint, "credential" | "headers"> & { baseURL: string | undefined }) | undefined> {
  const first = await lookUp(env, baseURL);
  if (!first) return undefined;
  const unused = [first];
  const token = async (): Promise<AccessToken> => (unused.pop() ?? (await lookUp(env, baseURL)) ?? first).access;
  return { credential: { token }, headers: first.headers, baseURL: first.baseURL };
}

async function lookUp(env: Env, baseURL: string): Promise<FoundCredentials | null> {
  const { Worker } = await import("node:worker_threads");
  const worker = new Worker(join(import.meta.dirname, "credentials.cjs"), { env, workerData: baseURL, execArgv: [] });
  try {
    return await onlyAnswer<FoundCredentials | null>(worker);
  } catch (error) {
    throw new HearthError("NoCredentials", `The Anthropic profile cannot be used: ${messageOf(error)}`);
  }
}
