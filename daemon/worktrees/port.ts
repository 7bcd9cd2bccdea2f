import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

/** Above the ports that servers usually take, and below those that systems hand to outgoing connections. */
const RANGE = [20_000, 30_000] as const;
const MOST_TRIES = 50;

/** A port that nothing listens on now, and that no other worktree has. */
export async function freePort(taken: number[]): Promise<number | null> {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const port = randomInt(...RANGE);
    if (!taken.includes(port) && (await isFree(port))) return port;
  }
  return null;
}

async function isFree(port: number): Promise<boolean> {
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
    await once(server.close(), "close");
    return true;
  } catch {
    return false;
  }
}
