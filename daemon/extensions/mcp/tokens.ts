import { hash } from "node:crypto";
import type {
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { readConfigFile, writeConfigValue } from "../../config/files/config-file.ts";

/** What a sign-in leaves behind. */
export interface Grant {
  redirectUrl: string;
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  discovery?: OAuthDiscoveryState;
  /** What the server asked for beyond the token's scope. The next sign-in requests it. */
  wantedScope?: string;
}

/** The server takes no request until the user has signed in. The message says why. */
export class SignInNeeded extends Error {}

/** The grants of remote servers, in a file that only the user can read. Each belongs to one exact URL. */
export class Tokens {
  /** By URL. A refresh token may be good only once, so links to one server share a renewal. */
  readonly renewals = new Map<string, Promise<void>>();

  constructor(private readonly path: string) {}

  get(url: string): Grant | undefined {
    return readConfigFile(this.path)[keyOf(url)] as Grant | undefined;
  }

  set(url: string, grant: Grant | undefined): void {
    if (grant || this.get(url)) writeConfigValue(this.path, [keyOf(url)], grant);
  }

  secretsOf(url: string): string[] {
    return secretsIn(this.get(url));
  }
}

export function secretsIn(grant: Grant | undefined): string[] {
  return [grant?.tokens?.access_token, grant?.tokens?.refresh_token, grant?.client?.client_secret].flatMap(
    (secret) => secret || [],
  );
}

/** A URL may hold a secret of its own. */
function keyOf(url: string): string {
  return hash("sha256", new URL(url).href);
}
