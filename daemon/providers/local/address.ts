import type { Env } from "../../../protocol/environment.ts";
import { HearthError } from "../../../protocol/errors.ts";
import type { LocalServerKind } from "../../../protocol/settings/provider-profile.ts";

/** In the order in which a running server is preferred. */
export const USUAL_ADDRESSES: Record<LocalServerKind, { port: string; variable: string }> = {
  ollama: { port: "11434", variable: "OLLAMA_HOST" },
  llamacpp: { port: "8080", variable: "LLAMACPP_HOST" },
  lmstudio: { port: "1234", variable: "LMSTUDIO_HOST" },
};
export const SERVER_KINDS = Object.keys(USUAL_ADDRESSES) as LocalServerKind[];

export const OLLAMA_CUTS =
  "At this address Ollama cuts a prompt to its own window, often 4,096 tokens, and does not say so. " +
  "With `--provider ollama` and no `wire`, Hearth asks for a window that fits.";

/** Where a server listens, by its variable. As with Ollama's own, the scheme, the host or the port may be left out. */
export function addressOf(kind: LocalServerKind, env: Env): string {
  const { port, variable } = USUAL_ADDRESSES[kind];
  const value = env[variable]?.trim().replace(/^(:\d+|)$/, "127.0.0.1$1") ?? "127.0.0.1";
  const whole = value.includes("://") ? value : `http://${value.replace(/^([^:/]+|\[.+\])(\/|$)/, `$1:${port}$2`)}`;
  if (!/^https?:/.test(whole) || !URL.canParse(whole)) {
    throw new HearthError("BadConfig", `${variable} must be an address such as 127.0.0.1:${port}.`);
  }
  const url = new URL(whole);
  // These tell a server to listen everywhere, and are no place to connect to.
  if (url.hostname === "0.0.0.0" || url.hostname === "[::]") url.hostname = "127.0.0.1";
  return `${rootOf(url.href)}/v1`;
}

/** The address below which a server has both its own API and `/v1`. */
export function rootOf(baseURL: string): string {
  return baseURL.replace(/\/*(\/v1\/*)?$/, "");
}

export function isLoopback(baseURL: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(baseURL).hostname);
}

/** The server that usually listens at an address on this machine. */
export function usuallyAt(baseURL: string): LocalServerKind | undefined {
  const { port } = new URL(baseURL);
  return SERVER_KINDS.find((kind) => USUAL_ADDRESSES[kind].port === port && isLoopback(baseURL));
}
