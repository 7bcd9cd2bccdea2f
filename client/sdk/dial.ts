import { existsSync, readFileSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Role } from "../../protocol/content/event-parts.ts";
import type { Env } from "../../protocol/environment.ts";
import { HearthError, isError, messageOf, systemCode } from "../../protocol/errors.ts";
import { BUILD, PROTOCOL, VERSION } from "../../protocol/version.ts";
import { type Address, addressOf, proofOf, statePaths } from "../../protocol/wire/address.ts";
import { Connection, type Handshake } from "../core/connection.ts";
import { launchDaemon } from "./launch.ts";
import { type Flow, openSocket } from "./socket-transport.ts";

export interface DialOptions {
  name: string;
  env: Env;
  approver?: boolean;
  role?: Role;
  /** `always` starts one even at a `HEARTH_SOCKET` where this home's daemon has never listened. */
  autoStart: boolean | "always";
  signal?: AbortSignal;
  /** Given each socket that is opened, for a client that must be able to stop reading. */
  onSocket?(socket: Flow): void;
}

const NOBODY_THERE = ["ENOENT", "ECONNREFUSED", "EAGAIN", "ECONNRESET"];
const PATIENCE_MS = 60_000;

/** Reaches the daemon. Starts a daemon if none answers, and replaces an older daemon that has nothing running. */
export async function dial(options: DialOptions): Promise<Handshake> {
  const address = addressOf(options.env);
  const mayStart = options.autoStart === "always" || (options.autoStart && isOursToStart(address));
  const deadline = Date.now() + PATIENCE_MS;
  for (let pause = 20; Date.now() < deadline; pause = Math.min(pause * 2, 1000)) {
    const handshake = await greet(address, options);
    options.signal?.throwIfAborted();
    if (handshake && !(mayStart && (await retire(handshake)))) return handshake;
    if (!mayStart) throw new HearthError("Unreachable", noDaemon(address));
    if (await launchDaemon(address, options.env)) continue;
    // The lock's holder is starting or stopping. A slow daemon is not a dead one, so it is waited for.
    await sleep(pause);
    const elsewhere = lastSocket(address);
    if (pause > 500 && elsewhere && elsewhere !== address.socket) {
      throw new HearthError(
        "Unreachable",
        `The daemon for ${address.home} listens on ${elsewhere}. Set HEARTH_SOCKET to that.`,
      );
    }
  }
  throw new HearthError(
    "Unreachable",
    `A daemon holds ${address.home} but does not answer. \`hearth daemon stop --now\` ends it.`,
  );
}

/** A `HEARTH_SOCKET` where this home's daemon has never listened may lead to another machine. */
export function isOursToStart(address: Address): boolean {
  return !address.chosen || lastSocket(address) === address.socket;
}

/** Returns nothing if no daemon is there, or if it goes away in the middle of the greeting. */
async function greet(
  address: Address,
  { name, env, approver, role, signal, onSocket }: DialOptions,
): Promise<Handshake | undefined> {
  let connection: Connection | undefined;
  try {
    connection = new Connection(await openSocket(address.socket, signal, onSocket));
    await requireOwnDaemon(address, connection);
    const defined = Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined);
    const info = await connection.call("initialize", {
      protocol: PROTOCOL,
      client: { name },
      env: Object.fromEntries(defined),
      approver,
      role,
    });
    return { connection, info };
  } catch (error) {
    connection?.close();
    if (isError(error, "Unreachable") || NOBODY_THERE.includes(systemCode(error) ?? "")) return undefined;
    throw error instanceof HearthError
      ? error
      : new HearthError("Unreachable", `Cannot use ${address.socket}: ${messageOf(error)}`);
  }
}

/** The environment holds keys, so it goes only to a daemon of this user's. */
async function requireOwnDaemon({ socket, home }: Address, connection: Connection): Promise<void> {
  let isOwn: boolean;
  if (process.getuid) {
    isOwn = statSync(socket).uid === process.getuid();
  } else {
    const nonce = crypto.randomUUID();
    const { proof } = await connection.call("daemon/prove", { nonce });
    isOwn = proof === proofOf(readFileSync(statePaths(home).token, "utf8"), nonce);
  }
  if (!isOwn)
    throw new HearthError(
      "Forbidden",
      `${socket} belongs to another user, so nothing was sent to it. Check HEARTH_SOCKET and HEARTH_HOME.`,
    );
}

/** Stops an older daemon if it is idle. A busy one keeps serving, and a later client finds it drained. */
async function retire({ connection, info }: Handshake): Promise<boolean> {
  if (info.role !== "user" || !isOlder(info)) return false;
  const { stopping } = await connection
    .call("daemon/stop", { when: "idle" })
    .catch(() => ({ stopping: connection.isClosed }));
  if (stopping) await connection.closed;
  return stopping;
}

function isOlder({ version, build }: Handshake["info"]): boolean {
  const numbers = (release: string, builtAt: number): number[] => [...release.split(/\D/, 3).map(Number), builtAt];
  const own = numbers(VERSION, BUILD);
  return (
    (numbers(version, build)
      .map((part, index) => part - (own[index] ?? 0))
      .find(Boolean) ?? 0) < 0
  );
}

function lastSocket({ home }: Address): string | undefined {
  const path = statePaths(home).lastSocket;
  return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}

function noDaemon({ socket, chosen }: Address): string {
  return chosen
    ? `No daemon answers at ${socket} (HEARTH_SOCKET). Check what forwards it, or start one there with \`hearth daemon start\`.`
    : "No daemon is running. `hearth daemon start` starts one.";
}
