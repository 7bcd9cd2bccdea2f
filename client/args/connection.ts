import { resolve } from "node:path";
import { type ConnectOptions, connect, type Hearth, HearthError, type Session } from "../sdk/index.ts";

export const CLIENT_NAME = `cli ${process.pid}`;

/** Runs `work` with a connection, and closes it afterwards. */
export async function withHearth<Result>(
  work: (hearth: Hearth) => Promise<Result>,
  options?: ConnectOptions,
): Promise<Result> {
  const hearth = await connect({ name: CLIENT_NAME, ...options });
  try {
    return await work(hearth);
  } finally {
    hearth.close();
  }
}

/** The session with that id, or else the one last used in the folder. */
export async function findSession(hearth: Hearth, id: string | undefined, folder = "."): Promise<Session> {
  const cwd = resolve(folder);
  const sessionId = id ?? (await hearth.call("session/list", { cwd, limit: 1 })).sessions[0]?.sessionId;
  if (sessionId === undefined)
    throw new HearthError("NotFound", `There is no session in ${cwd} yet. \`hearth sessions\` lists all.`);
  return hearth.openSession(sessionId);
}
