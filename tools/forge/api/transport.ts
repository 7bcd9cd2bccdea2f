// The way of every request to a forge. It alone holds the token, so no library and no redirect can take that elsewhere.
import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../../protocol/errors.ts";
import type { ForgeKind } from "../../../protocol/settings/forges.ts";
import { oneLine } from "../../../protocol/text.ts";
import type { Connection } from "./forge.ts";
import { ForgeError } from "./forge-error.ts";

const TIMEOUT_MS = 30_000;
const MOST_REDIRECTS = 5;
/** Of a longer answer only the end is kept, which is where a log has its failure. */
const KEPT_BYTES = 16 * 2 ** 20;
const LONGEST_WAIT_MS = 5000;
const CACHE_BYTES = 8 * 2 ** 20;

export interface Account {
  host: string;
  kind: ForgeKind;
  apiURL: string;
  token?: { value: string; source: string };
  /** How the user gives this host a token, as the end of a sentence. */
  howToSignIn: string;
}

interface Answer {
  status: number;
  headers: Headers;
  body: Buffer;
}

/** Answers that have an ETag, the least recently used first. GitHub does not count a 304 against its rate limit. */
const cache = new Map<string, Answer>();
let cachedBytes = 0;

/**
 * A `fetch` that signs in, makes reads conditional, follows their redirects, and sits out a short rate limit. It never
 * repeats a write. Whatever is no success is thrown as a `ForgeError`.
 */
export function transportFor(account: Account, fetch: Connection["fetch"], signal: AbortSignal): Connection["fetch"] {
  const { origin } = new URL(account.apiURL);
  const send = async (url: URL, init: RequestInit & { headers: Headers }, redirects = 0): Promise<Answer> => {
    const headers = new Headers(url.origin === origin ? init.headers : undefined);
    headers.set("user-agent", "hearth");
    if (account.token && url.origin === origin)
      headers.set("authorization", `${account.kind === "gitea" ? "token" : "Bearer"} ${account.token.value}`);
    const answer = await exchange(fetch, url, { ...init, headers }, signal);
    const location = answer.status >= 300 && answer.status < 400 && answer.headers.get("location");
    const follows = location && init.method === "GET" && redirects < MOST_REDIRECTS;
    return follows ? send(new URL(location, url), init, redirects + 1) : answer;
  };

  return async (target, given) => {
    const request = new Request(target, given);
    const { method, headers } = request;
    const url = new URL(request.url);
    const body = request.body ? await request.text() : undefined;
    const key = hash("sha256", JSON.stringify([account.token?.value, url.href, headers.get("accept")]));
    const known = method === "GET" ? cache.get(key) : undefined;
    if (known) headers.set("if-none-match", known.headers.get("etag") ?? "");

    for (let attempt = 1; ; attempt++) {
      const got = await send(url, { method, headers, body });
      const answer = got.status === 304 && known ? refreshed(known, got) : got;
      if (answer.status < 300) {
        if (method === "GET") remember(key, answer);
        const response = new Response(answer.body.length > 0 ? answer.body : null, answer);
        return Object.defineProperty(response, "url", { value: url.href });
      }
      const error = failureOf(answer, account, url);
      const waitMs = (error.facts.retryAt ?? Infinity) - Date.now();
      // A write that met a rate limit was not carried out.
      if (attempt > 1 || waitMs > LONGEST_WAIT_MS) throw error;
      await sleep(Math.max(0, waitMs), undefined, { signal });
    }
  };
}

async function exchange(fetch: Connection["fetch"], url: URL, init: RequestInit, signal: AbortSignal): Promise<Answer> {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const response = await fetch(url, { ...init, signal: AbortSignal.any([signal, timeout]) });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      chunks.push(chunk);
      for (size += chunk.length; size > KEPT_BYTES; ) size -= chunks.shift()?.length ?? 0;
    }
    const headers = new Headers(response.headers);
    for (const name of ["content-encoding", "content-length"]) headers.delete(name);
    return { status: response.status, headers, body: Buffer.concat(chunks) };
  } catch (error) {
    signal.throwIfAborted();
    const cause = timeout.aborted ? `no answer within ${TIMEOUT_MS / 1000} s` : messageOf(error);
    throw new ForgeError("unsure", `${url.host} could not be reached: ${cause}.`);
  }
}

/** A page that is unchanged may have gained a next one, which only the headers tell. */
function refreshed(known: Answer, { headers }: Answer): Answer {
  const merged = Object.fromEntries([...known.headers, ...[...headers].filter(([name]) => name !== "content-type")]);
  return { ...known, headers: new Headers(merged) };
}

function remember(key: string, answer: Answer): void {
  const forget = (old: string): void => {
    cachedBytes -= cache.get(old)?.body.length ?? 0;
    cache.delete(old);
  };
  forget(key);
  if (!answer.headers.has("etag") || answer.body.length > CACHE_BYTES / 8) return;
  cache.set(key, answer);
  cachedBytes += answer.body.length;
  for (const old of cache.keys()) if (cachedBytes > CACHE_BYTES || cache.size > 2000) forget(old);
}

function failureOf({ status, headers, body }: Answer, { host, token, howToSignIn }: Account, url: URL): ForgeError {
  const said = wordsIn(body);
  const answered = `${host} answered ${status}${said && `: ${said}`}`.replace(/\.?$/, ".");
  const retryAt = retryTimeOf(status, headers);
  if (retryAt !== undefined) {
    const minutes = Math.max(1, Math.ceil((retryAt - Date.now()) / 60_000));
    const more = token ? "" : ` With a token the limit is higher: ${howToSignIn}.`;
    return new ForgeError("rateLimit", `The rate limit of ${host} is reached. Try again in ${minutes} min.${more}`, {
      status,
      retryAt,
    });
  }
  if (!token && [401, 403, 404].includes(status)) {
    const failure = status === 404 ? "notFound" : "token";
    return new ForgeError(failure, `${answered} Hearth has no token for it: ${howToSignIn}.`, { status });
  }
  if (status === 401) {
    const message = `${host} does not accept the token from ${token?.source}, which may have expired. To replace it, ${howToSignIn}.`;
    return new ForgeError("token", message, { status });
  }
  const scope = missingScope(headers, body);
  if (scope && (status === 403 || status === 404)) {
    const message = `${answered} The token from ${token?.source} may lack the scope ${scope}. Make one that has it, and ${howToSignIn}.`;
    return new ForgeError(status === 403 ? "forbidden" : "notFound", message, { status });
  }
  if (status === 403)
    return new ForgeError("forbidden", `${answered} The token from ${token?.source} may lack a scope or a right.`, {
      status,
    });
  if (status === 404 || status === 410)
    return new ForgeError("notFound", `${host} has no ${decodeURI(url.pathname)}, or does not show it to this token.`, {
      status,
    });
  return new ForgeError(status >= 500 || status === 408 ? "unsure" : "refused", answered, { status });
}

/** GitHub's headers start with `x-`, and GitLab's do not. */
function retryTimeOf(status: number, headers: Headers): number | undefined {
  const field = (name: string): string | null => headers.get(`x-ratelimit-${name}`) ?? headers.get(`ratelimit-${name}`);
  const after = headers.get("retry-after");
  if (status !== 429 && !(status === 403 && (after || field("remaining") === "0"))) return undefined;
  if (after) return /^\d+$/.test(after) ? Date.now() + Number(after) * 1000 : Date.parse(after) || Date.now() + 60_000;
  return Number(field("reset")) * 1000 || Date.now() + 60_000;
}

function missingScope(headers: Headers, body: Buffer): string | undefined {
  const listOf = (name: string): string[] => headers.get(name)?.split(/,\s*/).filter(Boolean) ?? [];
  const [accepted, held] = [listOf("x-accepted-oauth-scopes"), listOf("x-oauth-scopes")];
  if (accepted.length > 0 && !accepted.some((scope) => held.includes(scope))) return accepted.join(" or ");
  const { error, scope } = jsonIn(body);
  return headers.get("x-accepted-github-permissions") ?? (error === "insufficient_scope" ? String(scope) : undefined);
}

/** Each forge has its own fields for what went wrong. */
function wordsIn(body: Buffer): string {
  const { message, errors, error_description: description, error } = jsonIn(body);
  const parts = [message ?? description ?? error, errors].flat().filter(Boolean);
  const wordsOf = (part: unknown): string =>
    typeof part === "string" ? part : (Object(part).message ?? JSON.stringify(part));
  return oneLine(parts.map(wordsOf).join("; "), 400);
}

function jsonIn(body: Buffer): Record<string, unknown> {
  try {
    return Object(JSON.parse(body.toString()));
  } catch {
    return {};
  }
}
