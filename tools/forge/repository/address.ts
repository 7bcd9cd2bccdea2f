import { join } from "node:path";
import { readWhole } from "../../changes/overlay.ts";
import { accountOf, forgeHosts } from "./account.ts";
import type { ForgeSettings } from "./host.ts";

export interface Address {
  host: string;
  path: string;
}

const SSH_HOSTS: Record<string, string> = { "ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com" };

/** The repository that a git URL, a page's URL or `host/owner/name` names, if its host is a forge. */
export function addressOf(text: string, settings: ForgeSettings): Address | undefined {
  const isUrl = /^[a-z][\w+.-]*:\/\//i.test(text);
  const scp = isUrl ? undefined : /^(?:[^@/]+@)?([^:/]+):(?!\d+\/)\/?(.+)$/.exec(text);
  const url = URL.parse(isUrl ? text : scp ? `ssh://${scp[1]}/${scp[2]}` : `https://${text}`);
  if (!url) return undefined;
  const hosts = forgeHosts(settings);
  const name = url.hostname.toLowerCase();
  // SSH has a port of its own, which says nothing of the forge's.
  const host = /^https?:$/.test(url.protocol)
    ? hosts.find((each) => each === url.host)
    : (hosts.find((each) => each === (SSH_HOSTS[name] ?? name)) ?? hosts.find((each) => each.startsWith(`${name}:`)));
  const account = host && accountOf(host, settings);
  if (!account) return undefined;

  // A forge may be served below a path, which its API's address shows.
  const below = new URL(account.apiURL).pathname.replace(/\/api\/v\d+$|\/$/, "");
  const whole = url.pathname.startsWith(`${below}/`) ? url.pathname.slice(below.length) : url.pathname;
  const parts = whole
    .replace(/\/-\/.*/, "")
    .split("/")
    .filter(Boolean);
  const path = (account.kind === "gitlab" ? parts : parts.slice(0, 2)).join("/").replace(/\.git$/, "");
  return /^[\w.-]+(\/[\w.-]+)+$/.test(path) ? { host: account.host, path } : undefined;
}

/** Whether a repository's config names a forge. It starts no git, since each new session asks. */
export function hasForge(gitFolder: string | undefined, settings: ForgeSettings): boolean {
  if (!gitFolder) return false;
  const real = join(gitFolder, "config");
  try {
    const urls =
      readWhole({ real, shown: real })
        ?.toString()
        .matchAll(/^[ \t]*url[ \t]*=[ \t]*"?([^"\s]+)/gim) ?? [];
    return [...urls].some(([, url = ""]) => addressOf(url, settings));
  } catch {
    return false;
  }
}
