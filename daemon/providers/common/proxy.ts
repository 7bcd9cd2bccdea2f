import { BlockList, isIP } from "node:net";
import type { Env } from "../../../protocol/environment.ts";
import { HearthError } from "../../../protocol/errors.ts";

/** The proxy that `env` names for `url`. proxy-from-env would read the daemon's environment, not the client's. */
export function proxyFor(url: URL, env: Env): URL | undefined {
  const read = (name: string): string | undefined => env[name.toLowerCase()]?.trim() || env[name]?.trim();
  const name = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const value = read(name);
  if (!value || (read("NO_PROXY") ?? "").split(/[\s,]+/).some((entry) => covers(entry.toLowerCase(), url)))
    return undefined;
  const address = value.includes("://") ? value : `http://${value}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  // The value may hold a password, so it is not shown.
  throw new HearthError("BadConfig", `${name} must be an http:// or https:// address, such as http://proxy:3128.`);
}

/** Without the brackets of an IPv6 address. */
export function bareHost(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

/** An entry is `*`, a domain with all below it, an address or a range of them, and may end in a port. */
function covers(entry: string, url: URL): boolean {
  const host = bareHost(url);
  if (entry === "*" || entry === host) return true;
  if (entry.includes("/")) return isInRange(host, entry);
  const [, name = "", port] = /^(?:\*?\.)?\[?(.+?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  if (!name || (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80")))) return false;
  return host === name || (!isIP(host) && host.endsWith(`.${name}`));
}

function isInRange(host: string, range: string): boolean {
  const [network = "", bits = ""] = range.split("/");
  const version = isIP(host);
  if (!version || version !== isIP(network) || !/^\d+$/.test(bits) || Number(bits) > (version === 4 ? 32 : 128))
    return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(host, family);
}
