import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { ZodError } from "zod";
import { explainIssues } from "../../../protocol/json/validation.ts";
import type { ForgeKind } from "../../../protocol/settings/forges.ts";
import { oneLine, withoutLogin } from "../../../protocol/text.ts";
import { Checkout } from "../../git/repository/checkout.ts";
import { siteOf } from "../../git/repository/read-git.ts";
import { ToolError } from "../../tool.ts";
import type { Connection, Forge } from "../api/forge.ts";
import { ForgeError, forgeErrorIn } from "../api/forge-error.ts";
import { transportFor } from "../api/transport.ts";
import { accountOf, type KnownAccount, withToken } from "./account.ts";
import { type Address, addressOf } from "./address.ts";
import type { ForgeHost } from "./host.ts";

const KINDS: Record<ForgeKind, () => Promise<(connection: Connection) => Forge>> = {
  github: async () => (await import("../github/forge.ts")).openGitHub,
  gitlab: async () => (await import("../gitlab/forge.ts")).openGitLab,
  gitea: async () => (await import("../gitea/forge.ts")).openGitea,
};
const HOW_TO_ADD = `For a forge of your own: hearth config set forges.HOST '{"kind": "github"}', or gitlab or gitea.`;

export interface Repository {
  /** Such as `github.com/owner/name`. */
  name: string;
  account: KnownAccount;
  connection: Connection;
  forge: Forge;
  /** Set if it was found through a checkout. `fork` is where that pushes, if that is another repository. */
  local?: { checkout: Checkout; branch: string | undefined; fork: string | undefined };
  /** Set if `local` has a fork. */
  openFork?(): Promise<Repository>;
}

/** The repository of the working folder, or the one that `repo` names: a folder, `owner/name`, with a host, or a URL. */
export async function openRepository(host: ForgeHost, repo?: string): Promise<Repository> {
  const { settings } = host.forges;
  if (repo === undefined || existsSync(resolve(host.folder.root, repo))) {
    const { address, ...local } = await remoteOf(Checkout.at(host, repo), host);
    const { fork } = local;
    const openFork = fork ? () => openAt(host, { ...address, path: fork }) : undefined;
    return { ...(await openAt(host, address)), local, openFork };
  }
  const own =
    /^[\w-][\w.-]*(\/[\w.-]+)+$/.test(repo) &&
    (await remoteOf(Checkout.at(host, undefined), host).catch(() => undefined));
  const hasHost = /^[^/]*[.:][^/]*\/.*\/|:/.test(repo);
  const address =
    addressOf(repo, settings) ??
    (hasHost ? undefined : addressOf(`${own ? own.address.host : "github.com"}/${repo}`, settings));
  if (!address)
    throw new ToolError(
      `${oneLine(withoutLogin(repo), 100)} is no folder, and no repository on a forge that Hearth knows. ${HOW_TO_ADD}`,
    );
  return openAt(host, address);
}

export async function openAt(host: ForgeHost, { host: name, path }: Address): Promise<Repository> {
  const { settings } = host.forges;
  const account = accountOf(name, settings);
  if (!account) throw new ToolError(`${name} is no longer among your forges. ${HOW_TO_ADD}`);
  return connect(await withToken(account, settings, siteOf(host, host.folder.root).env), path, host);
}

export async function connect(
  account: KnownAccount,
  path: string,
  { fetch, signal }: Pick<ForgeHost, "fetch" | "signal">,
): Promise<Repository> {
  const connection = { apiURL: account.apiURL, path, fetch: transportFor(account, fetch, signal) };
  const forge = (await KINDS[account.kind]())(connection);
  const unwrapping = new Proxy(forge, {
    get(target, name) {
      const method: unknown = Reflect.get(target, name);
      if (typeof method !== "function") return method;
      return (...args: unknown[]) =>
        Promise.resolve(method.apply(target, args)).catch((error) => plainly(error, account));
    },
  });
  return { name: `${account.host}/${path}`, account, connection, forge: unwrapping };
}

function plainly(error: unknown, { host, kind, apiURL }: KnownAccount): never {
  if (!(error instanceof ZodError || error instanceof SyntaxError)) throw forgeErrorIn(error) ?? error;
  const what = error instanceof ZodError ? oneLine(explainIssues(error), 200) : "it is not JSON";
  throw new ForgeError(
    "unsure",
    `${host} gave an answer that Hearth cannot read (${what}). Is ${apiURL} the API of a ${kind}?`,
  );
}

/** Pull requests go to `upstream` where there is one, and otherwise to where the branch is pushed. */
async function remoteOf(
  checkout: Checkout,
  { forges }: ForgeHost,
): Promise<NonNullable<Repository["local"]> & { address: Address }> {
  const [branch, listing] = await Promise.all([
    checkout.branch(),
    checkout.find("config", "-z", "--get-regexp", "^(remote|branch)\\."),
  ]);
  const config = new Map(
    listing?.split("\0").map((entry) => [entry.split("\n", 1)[0], entry.slice(entry.indexOf("\n") + 1)]),
  );
  const names = [...config.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key ?? "")?.[1] ?? []);
  const addressOfRemote = async (name: string): Promise<Address | undefined> =>
    addressOf(config.get(`remote.${name}.url`) ?? "", forges.settings) ??
    addressOf(await checkout.text("remote", "get-url", "--", name), forges.settings);
  const firstOf = async (wanted: (string | undefined)[]): Promise<Address | undefined> => {
    for (const name of new Set(wanted)) {
      const address = name && names.includes(name) && (await addressOfRemote(name));
      if (address) return address;
    }
  };
  const pushed = await firstOf([
    ...[`branch.${branch}.pushremote`, "remote.pushdefault", `branch.${branch}.remote`].map((key) => config.get(key)),
    ...["origin", ...names],
  ]);
  const upstream = await firstOf(["upstream"]);
  if (!pushed) {
    const cause = names.length > 0 ? "is on a forge that Hearth knows" : "is set";
    throw new ToolError(`No remote of ${checkout.root} ${cause}. Name a repository with repo. ${HOW_TO_ADD}`);
  }
  const address = upstream?.host === pushed.host ? upstream : pushed;
  return { checkout, branch, address, fork: address.path === pushed.path ? undefined : pushed.path };
}
