import { spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import { join } from "node:path";
import { type Env, minimalEnv } from "../../../protocol/environment.ts";
import { addressOf } from "../../../protocol/wire/address.ts";

const MANAGER_TIMEOUT_MS = 60_000;

/** The daemon of one state folder, as a service manager is to run it. */
export interface Service {
  name: string;
  command: string[];
  /** No key is among these. */
  variables: [name: string, value: string][];
}

/** One service under one manager. Each step throws with the manager's own complaint. */
export interface Installation {
  path: string;
  text: string;
  /** How to keep the service running while the user is logged out. */
  advice: string;
  requireManager(): void;
  enable(): void;
  disable(): void;
  /** Follows the deletion of the file. */
  forget?(): void;
}

export function serviceOf(hearth: string[], env: Env): Service {
  const { home, socket, chosen } = addressOf(env);
  const isUsual = home === addressOf({ HOME: env.HOME }).home;
  // A temporary folder may not outlast a reboot.
  const all = { ...minimalEnv(env), TMPDIR: undefined, HEARTH_HOME: home, HEARTH_SOCKET: chosen ? socket : undefined };
  const variables = Object.entries(all).filter((entry): entry is [string, string] => Boolean(entry[1]));
  const command = [...hearth, "service", "run"];
  const unfit = [...command, ...variables.map(([, value]) => value)].find((text) => /\p{Cc}/u.test(text));
  if (unfit) throw new Error(`A service cannot hold the control character in ${JSON.stringify(unfit)}. Rename it.`);
  return { name: isUsual ? "hearth" : `hearth-${hash("sha256", home).slice(0, 8)}`, command, variables };
}

/** Not the unpacked files of the single executable, which belong to one version. */
export function ownCommand(dist: string): string[] {
  const isSingle = process.getBuiltinModule("node:sea").isSea();
  return isSingle ? [process.execPath] : [process.execPath, join(dist, "hearth.cjs")];
}

/** Why a manager's command failed, if it did. */
export function complaintOf([program = "", ...args]: string[], env: Env): string | undefined {
  const { status, stderr, error } = spawnSync(program, args, { env, encoding: "utf8", timeout: MANAGER_TIMEOUT_MS });
  if (status === 0) return undefined;
  return `\`${[program, ...args].join(" ")}\` failed: ${error?.message ?? (stderr.trim() || `exit code ${status}`)}`;
}

export function demand(command: string[], env: Env, explain = (complaint: string): string => complaint): void {
  const complaint = complaintOf(command, env);
  if (complaint) throw new Error(explain(complaint));
}
