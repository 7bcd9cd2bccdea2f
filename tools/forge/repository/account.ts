// Which hosts are forges, and whose token goes to each. Only the user's settings decide, never a repository.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Env } from "../../../protocol/environment.ts";
import type { ForgeKind } from "../../../protocol/settings/forges.ts";
import { searchPath } from "../../system-shell.ts";
import type { Account } from "../api/transport.ts";
import type { ForgeSettings } from "./host.ts";

const PUBLIC: Record<string, { kind: ForgeKind; apiURL: string; variables: string[] }> = {
  "github.com": { kind: "github", apiURL: "https://api.github.com", variables: ["GH_TOKEN", "GITHUB_TOKEN"] },
  "gitlab.com": { kind: "gitlab", apiURL: "https://gitlab.com/api/v4", variables: ["GITLAB_TOKEN"] },
};
const API_PATHS: Record<ForgeKind, string> = { github: "/api/v3", gitlab: "/api/v4", gitea: "/api/v1" };
const HOLDERS: Partial<Record<ForgeKind, string[]>> = {
  github: ["gh", "auth", "token", "--hostname"],
  gitlab: ["glab", "config", "get", "token", "--host"],
};
const HOLDER_TIMEOUT_MS = 5000;

export type KnownAccount = Account & { variables: string[] };

export function forgeHosts({ forges = {} }: ForgeSettings): string[] {
  return [...Object.keys(forges).map((host) => host.toLowerCase()), ...Object.keys(PUBLIC)];
}

/** Without its token. Nothing if the host is no forge. */
export function accountOf(host: string, { forges = {} }: ForgeSettings): KnownAccount | undefined {
  const own = Object.entries(forges).find(([name]) => name.toLowerCase() === host)?.[1];
  const usual = Object.hasOwn(PUBLIC, host) ? PUBLIC[host] : undefined;
  const kind = own?.kind ?? usual?.kind;
  if (!kind) return undefined;
  const apiURL = (own?.apiURL ?? usual?.apiURL ?? `https://${host}${API_PATHS[kind]}`).replace(/\/+$/, "");
  const variables = own?.tokenVariable ? [own.tokenVariable] : (usual?.variables ?? []);
  const howToSignIn = `run \`hearth login ${host}\`${variables[0] ? `, or set ${variables[0]}` : ""}`;
  return { host, kind, apiURL, variables, howToSignIn };
}

export function tokenInVariable({ variables }: KnownAccount, env: Env): Account["token"] {
  const name = variables.find((each) => env[each]?.trim());
  return name ? { value: env[name]?.trim() ?? "", source: `$${name}` } : undefined;
}

export async function withToken(
  account: KnownAccount,
  { forgeTokens = {} }: ForgeSettings,
  env: Env,
): Promise<KnownAccount> {
  const saved = new Map(Object.entries(forgeTokens)).get(account.host);
  const token =
    tokenInVariable(account, env) ?? (saved ? { value: saved, source: "hearth login" } : await heldBy(account, env));
  return { ...account, token };
}

/** The token that `gh` or `glab` holds for the host. */
async function heldBy({ kind, host }: Account, env: Env): Promise<Account["token"]> {
  const [name, ...args] = HOLDERS[kind] ?? [];
  const file = process.platform === "win32" ? `${name}.exe` : name;
  const folder = file && searchPath(env).find((each) => existsSync(join(each, file)));
  if (!name || !file || !folder) return undefined;
  // Both would hand out a variable's token for any host, and glab would read a repository's own config.
  const plain = Object.fromEntries(Object.entries(env).filter(([variable]) => !/TOKEN$/i.test(variable)));
  const options = { env: plain, cwd: env.HOME ?? homedir(), timeout: HOLDER_TIMEOUT_MS, windowsHide: true };
  const { stdout } = await promisify(execFile)(join(folder, file), [...args, host], options).catch(() => ({
    stdout: "",
  }));
  return /^[!-~]+$/.test(stdout.trim()) ? { value: stdout.trim(), source: name } : undefined;
}
