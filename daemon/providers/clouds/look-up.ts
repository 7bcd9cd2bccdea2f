import { fork } from "node:child_process";
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Env } from "../../../protocol/environment.ts";
import { HearthError, messageOf } from "../../../protocol/errors.ts";
import type { Answer, Expiring } from "./chains/answer.ts";
import type { Source } from "./cloud.ts";

const LOOK_UP_SECONDS = 60;
const RENEW_EARLY_MS = 2 * 60_000;
/** For credentials that name no end, since a program that gave them may give others later. */
const USUAL_LIFE_MS = 15 * 60_000;
/** These differ from one command of a shell to the next, and say nothing of who the user is. */
const PASSING_VARIABLES = /^(_|PWD|OLDPWD|SHLVL)$/;
const PATH_VARIABLES = /^(AWS_\w+_FILE|GOOGLE_APPLICATION_CREDENTIALS|CLOUDSDK_CONFIG|AZURE_\w+_(DIR|FILE|PATH))$/;

/** One of the programs in `chains/`. */
export interface Chain {
  name: "aws" | "google" | "entra";
  input: object;
  /** A change to one of these files, such as a new sign-in, ends what was found. */
  files(env: Env, home: string): (string | undefined)[];
  /** The error when nothing is found, around the chain's own reason. */
  explain(reason: string): string;
}

const held = new Map<string, { found: Promise<Expiring>; until: number; stamp: string }>();

/** What a maker's chain finds in one client's environment, kept until it runs out. A failure is not kept. */
export function chainSource<Found extends Expiring>(chain: Chain, clientEnv: Env): Source<Found> {
  // A chain runs the programs that its environment names, which for an agent would be commands past the gate.
  if (clientEnv.HEARTH === "1") {
    throw new HearthError("NoCredentials", chain.explain("an agent may use only a key or token that is in a variable"));
  }
  const env = chainEnv(clientEnv);
  const key = JSON.stringify([chain.name, chain.input, Object.entries(env).sort()]);
  const stampNow = (): string =>
    chain
      .files(env, env.HOME ?? env.USERPROFILE ?? homedir())
      .map(stampOf)
      .join();

  function get(): Promise<Found> {
    for (const [each, { until }] of held) if (until <= Date.now()) held.delete(each);
    const stamp = stampNow();
    const known = held.get(key);
    if (known?.stamp === stamp) return known.found as Promise<Found>;
    const entry = { found: lookUp<Found>(chain, env), until: Infinity, stamp };
    held.set(key, entry);
    entry.found.then(
      ({ expiresAt }) => {
        entry.until = expiresAt ? expiresAt - RENEW_EARLY_MS : Date.now() + USUAL_LIFE_MS;
      },
      () => {
        entry.until = 0;
      },
    );
    return entry.found;
  }
  return { get, forget: () => void held.delete(key) };
}

function chainEnv({ NODE_OPTIONS: _forTheUsersPrograms, ...env }: Env): Env {
  const lasting = Object.entries(env).filter(([name]) => !PASSING_VARIABLES.test(name));
  const absolute = (path: string): string => (env.PWD && !path.startsWith("~") ? resolve(env.PWD, path) : path);
  return Object.fromEntries(
    lasting.map(([name, value]) => [name, value && PATH_VARIABLES.test(name) ? absolute(value) : value]),
  );
}

function stampOf(path: string | undefined): string {
  try {
    const { mtimeMs, size } = statSync(path ?? "");
    return `${mtimeMs} ${size}`;
  } catch {
    return "";
  }
}

/**
 * The makers' chains read `process.env` and the home folder, and run programs such as `az`. In a process of its own,
 * all of that is the client's, as are the certificates; in a thread the home and the certificates would not be.
 */
async function lookUp<Found>({ name, input, explain }: Chain, env: Env): Promise<Found> {
  const child = fork(join(import.meta.dirname, `${name}-chain.cjs`), {
    env,
    execArgv: [],
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    detached: process.platform !== "win32",
  });
  let timer: NodeJS.Timeout | undefined;
  const answer = await new Promise<Answer<Found>>((settle) => {
    timer = setTimeout(settle, LOOK_UP_SECONDS * 1000, { reason: `No answer came in ${LOOK_UP_SECONDS} seconds` });
    child.on("message", settle);
    child.on("error", (error) => settle({ reason: messageOf(error) }));
    child.on("close", (code, signal) => settle({ reason: `The look-up ended early (${signal ?? code})` }));
    child.send(input);
  });
  clearTimeout(timer);
  if (child.connected) child.disconnect();
  if ("found" in answer) return answer.found;
  throw new HearthError("NoCredentials", explain(answer.reason));
}
