import { existsSync, readFileSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Role } from "../../protocol/content/event-parts.ts";
import type { Env } from "../../protocol/environment.ts";
import { HearthError, isError, messageOf, systemCode } from "../../protocol/errors.ts";
import type { Result } from "../../protocol/methods/methods.ts";
import { BUILD, PROTOCOL, VERSION } from "../../protocol/version.ts";
import { type Address, addressOf, proofOf, statePaths } from "../../protocol/wire/address.ts";
import { launchDaemon } from "./launch.ts";
import { Link } from "./link.ts";

export interface DialOptions {
  name: string;
  env: Env;
  approver?: boolean;
  role?: Role;
  /** `always` starts one even at a `HEARTH_SOCKET` where this home's daemon has never listened. */
  autoStart: boolean | "always";
  signal?: AbortSignal;
}

export interface Line {
  link: Link;
  info: Result<"initialize">;
}

const NOBODY_THERE = ["ENOENT", "ECONNREFUSED", "EAGAIN", "ECONNRESET"];
const PATIENCE_MS = 60_000;

/** Reaches the daemon: starts one if none answers, and replaces one that is older and has nothing running. */
export async function dial(options: DialOptions): Promise<Line> {
  const address = addressOf(options.env);
  const mayStart =
    options.autoStart === "always" ||
    (options.autoStart && (!address.chosen || lastSocket(address) === address.socket));
  const deadline = Date.now() + PATIENCE_MS;
  for (let pause = 20; Date.now() < deadline; pause = Math.min(pause * 2, 1000)) {
    const line = await greet(address, options);
    options.signal?.throwIfAborted();
    if (line && !(mayStart && (await retire(line)))) return line;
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

/** Returns nothing if no daemon is there, or if it goes away in the middle of the greeting. */
async function greet(address: Address, { name, env, approver, role, signal }: DialOptions): Promise<Line | undefined> {
  let link: Link | undefined;
  try {
    link = await Link.open(address.socket, signal);
    await requireOwnDaemon(address, link);
    const defined = Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined);
    const info = await link.call("initialize", {
      protocol: PROTOCOL,
      client: { name },
      env: Object.fromEntries(defined),
      approver,
      role,
    });
    return { link, info };
  } catch (error) {
    link?.close();
    if (isError(error, "Unreachable") || NOBODY_THERE.includes(systemCode(error) ?? "")) return undefined;
    throw error instanceof HearthError
      ? error
      : new HearthError("Unreachable", `Cannot use ${address.socket}: ${messageOf(error)}`);
  }
}

/** The environment holds keys, so it goes only to a daemon of this user's. */
async function requireOwnDaemon({ socket, home }: Address, link: Link): Promise<void> {
  let isOwn: boolean;
  if (process.getuid) {
    isOwn = statSync(socket).uid === process.getuid();
  } else {
    const nonce = crypto.randomUUID();
    const { proof } = await link.call("daemon/prove", { nonce });
    isOwn = proof === proofOf(readFileSync(statePaths(home).token, "utf8"), nonce);
  }
  if (!isOwn)
    throw new HearthError(
      "Forbidden",
      `${socket} belongs to another user, so nothing was sent to it. Check HEARTH_SOCKET and HEARTH_HOME.`,
    );
}

/** Stops an older daemon if it is idle. A busy one keeps serving, and a later client finds it drained. */
async function retire({ link, info }: Line): Promise<boolean> {
  if (info.role !== "user" || !isOlder(info)) return false;
  const { stopping } = await link.call("daemon/stop", { when: "idle" }).catch(() => ({ stopping: link.isClosed }));
  if (stopping) await link.closed;
  return stopping;
}

function isOlder({ version, build }: Line["info"]): boolean {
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
