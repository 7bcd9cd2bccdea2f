import { randomUUID } from "node:crypto";
import {
  type AuthProvider,
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
} from "@modelcontextprotocol/client";
import type { Fetch } from "../../providers/common/http.ts";
import { boundedFetch } from "./fetch.ts";
import type { Remote } from "./target.ts";
import { type Grant, SignInNeeded, type Tokens } from "./tokens.ts";

const REQUEST_MS = 30_000;

export interface SignIn {
  /** For the browser. */
  url: string;
  state: string;
  finish(code: string, iss: string | undefined): Promise<void>;
}

/** The transport's options that send the saved token and renew it. An entry's own `Authorization` takes its place. */
export function bearerFor(remote: Remote, saved: Tokens, fetch: Fetch): { fetch: Fetch; authProvider?: AuthProvider } {
  if (hasOwnAuthorization(remote)) return { fetch };
  const { url } = remote;
  const token = (): string | undefined => saved.get(url)?.tokens?.access_token;
  const sentWith = new WeakMap<Response, string | null>();
  return {
    async fetch(target, init) {
      const response = await fetch(target, init);
      sentWith.set(response, new Headers(init?.headers).get("authorization"));
      const refusal = response.status === 403 ? extractWWWAuthenticateParams(response) : undefined;
      const grant = refusal?.error === "insufficient_scope" && saved.get(url);
      if (!grant) return response;
      await response.body?.cancel();
      saved.set(url, { ...grant, wantedScope: computeScopeUnion(grant.tokens?.scope, refusal.scope) });
      throw new SignInNeeded("it wants more rights than the last sign-in gave");
    },
    authProvider: {
      token: async () => token(),
      async onUnauthorized({ response }) {
        if (token() && sentWith.get(response) !== `Bearer ${token()}`) return;
        const renewal = saved.renewals.get(url) ?? renew(remote, saved).finally(() => saved.renewals.delete(url));
        saved.renewals.set(url, renewal);
        await renewal;
      },
    },
  };
}

async function renew(remote: Remote, saved: Tokens): Promise<void> {
  const before = saved.get(remote.url);
  if (!before?.tokens) throw new SignInNeeded("none is saved");
  if (!before.tokens.refresh_token) throw new SignInNeeded("the last one has run out");
  const grant = { ...before };
  // Only a sign-in may register a client.
  const provider = { ...providerOf(grant), saveClientInformation: undefined };
  const outcome = await auth(provider, { serverUrl: remote.url, fetchFn: authFetch(remote) }).catch(() => undefined);
  if (outcome !== "AUTHORIZED") throw new SignInNeeded("the last one could not be renewed");
  // The user may have signed out, or in again, meanwhile.
  if (saved.get(remote.url)?.tokens?.access_token === before.tokens.access_token) saved.set(remote.url, grant);
}

/** The saved grant stays until `finish` has a new one. Without `client`, Hearth registers itself. */
export async function beginSignIn(remote: Remote, saved: Tokens, grant: Grant): Promise<SignIn> {
  if (hasOwnAuthorization(remote)) throw new Error("its entry has an Authorization header, which is sent instead");
  const fetchFn = authFetch(remote);
  const challenge = await challengeOf(remote, fetchFn);
  const scope = computeScopeUnion(challenge.scope, saved.get(remote.url)?.wantedScope);
  const options = { serverUrl: remote.url, fetchFn, scope, resourceMetadataUrl: challenge.resourceMetadataUrl };
  const state = randomUUID();
  let url = "";
  const provider: OAuthClientProvider = {
    ...providerOf(grant),
    state: () => state,
    redirectToAuthorization({ href }) {
      url = href;
    },
  };
  await auth(provider, options).catch((error: unknown) => {
    if (!grant.discovery || grant.client) throw error;
    const hint = "If it offers OAuth but registers no new client, register one there and give --client-id";
    throw new Error(`${Object(error).message}. ${hint}`);
  });
  if (!/^https?:/.test(url)) throw new Error("its page for signing in has no http or https address");
  return {
    url,
    state,
    async finish(authorizationCode, iss) {
      await auth(provider, { ...options, authorizationCode, iss });
      saved.set(remote.url, grant);
    },
  };
}

/** A request with no token is refused with a header that says where to sign in, and for which scope. */
async function challengeOf(remote: Remote, fetch: Fetch): Promise<{ scope?: string; resourceMetadataUrl?: URL }> {
  const accept = "application/json, text/event-stream";
  const headers = { ...remote.headers, accept, "content-type": "application/json" };
  const ping = { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }) };
  const response = await fetch(remote.url, { headers, ...(remote.type !== "sse" && ping) });
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}

/** The SDK fills in `grant` as it goes. */
function providerOf(grant: Grant): OAuthClientProvider {
  let verifier = "";
  return {
    redirectUrl: grant.redirectUrl,
    clientMetadata: {
      client_name: "Hearth",
      redirect_uris: [grant.redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    // The SDK's warnings quote what a server said of a token.
    sdkLogger: { warn() {}, debug() {} },
    clientInformation: () => grant.client,
    saveClientInformation: (client) => void Object.assign(grant, { client }),
    tokens: () => grant.tokens,
    saveTokens: (tokens) => void Object.assign(grant, { tokens }),
    discoveryState: () => grant.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(grant, { discovery }),
    codeVerifier: () => verifier,
    saveCodeVerifier(given) {
      verifier = given;
    },
    redirectToAuthorization() {},
  };
}

/** It sends none of the entry's headers, since the authorization server may be another host. */
function authFetch({ env }: Remote): Fetch {
  const fetch = boundedFetch(env);
  return (target, init) => fetch(target, { ...init, signal: AbortSignal.timeout(REQUEST_MS) });
}

function hasOwnAuthorization({ headers }: Remote): boolean {
  return Object.keys(headers).some((name) => name.toLowerCase() === "authorization");
}
