import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Env } from "../environment.ts";
import { HearthError } from "../errors.ts";

/** Where one daemon keeps its state and listens. */
export interface Address {
  home: string;
  socket: string;
  /** `HEARTH_SOCKET` chose the socket, so the daemon behind it may be on another machine. */
  chosen: boolean;
}

// macOS allows 104 bytes in a socket's path, Linux 108.
const LONGEST_SOCKET_PATH = 100;

export function addressOf(env: Env): Address {
  const home = resolve(env.HEARTH_HOME || join(env.HOME || homedir(), ".hearth"));
  if (env.HEARTH_SOCKET) return { home, socket: chosenSocket(resolve(env.HEARTH_SOCKET)), chosen: true };
  return { home, socket: defaultSocket(home), chosen: false };
}

type StatePaths = Readonly<{
  config: string;
  database: string;
  /** What was typed in the terminal UI. */
  history: string;
  lock: string;
  /** Holds the pid of the last daemon that took the lock. */
  pid: string;
  /** Holds the path that this home's daemon last listened on. */
  lastSocket: string;
  token: string;
  mcpTokens: string;
  logs: string;
  log: string;
}>;

export function statePaths(home: string): StatePaths {
  return {
    config: join(home, "config.json"),
    database: join(home, "hearth.db"),
    history: join(home, "history.jsonl"),
    lock: join(home, "daemon.lock"),
    pid: join(home, "daemon.pid"),
    lastSocket: join(home, "daemon.socket"),
    token: join(home, "daemon.token"),
    mcpTokens: join(home, "mcp-tokens.json"),
    logs: join(home, "logs"),
    log: join(home, "logs", "daemon.log"),
  };
}

/** Node would cut a longer path short without a word, and listen or connect somewhere else. */
function chosenSocket(path: string): string {
  if (process.platform === "win32" || Buffer.byteLength(path) <= LONGEST_SOCKET_PATH) return path;
  throw new HearthError(
    "BadConfig",
    `HEARTH_SOCKET is too long. Choose a path of at most ${LONGEST_SOCKET_PATH} bytes.`,
  );
}

function defaultSocket(home: string): string {
  if (process.platform === "win32") return `\\\\.\\pipe\\hearth-${shortName(home.toLowerCase())}`;
  const inHome = join(home, "hearth.sock");
  if (Buffer.byteLength(inHome) <= LONGEST_SOCKET_PATH) return inHome;
  // Not TMPDIR, which differs between the terminals and editors that must find the same daemon.
  return `/tmp/hearth-${process.getuid?.()}/${shortName(home)}.sock`;
}

function shortName(text: string): string {
  // Loaded here because node:crypto would add to every start of the CLI.
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(text).digest("hex").slice(0, 24);
}

/** The answer to `daemon/prove`: only a process that can read the state folder's token can give it. */
export function proofOf(token: string, nonce: string): string {
  return process.getBuiltinModule("node:crypto").createHmac("sha256", token).update(nonce).digest("hex");
}

/** The exit code of a daemon that found another one holding its home's lock. */
export const DAEMON_EXIT_LOCKED = 75;
