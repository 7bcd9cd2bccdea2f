import type { Fetch } from "../common/http.ts";

/** The SDK's own choice first. Older gateways read only the second. */
const KEY_HEADERS = ["authorization", "x-api-key"];
const OWN_HOST = "api.anthropic.com";

/** By base URL, the header in which a gateway last took a key. */
const accepted = new Map<string, string>();

/**
 * Sends the key in one header, and tries the other when a gateway turns the key away. A header that the user has set
 * stays as it is, and an empty key is not sent.
 */
export function withKey(fetch: Fetch, baseURL: string, key: string): Fetch {
  return async (url, init) => {
    const given = new Headers(init?.headers);
    const free = KEY_HEADERS.filter((name) => !given.has(name));
    const [first, second] = accepted.get(baseURL) === free[1] ? free.toReversed() : free;
    if (!key || !first) return fetch(url, init);
    const sendIn = (name: string): Promise<Response> => {
      const headers = new Headers(given);
      headers.set(name, name === "authorization" ? `Bearer ${key}` : key);
      return fetch(url, { ...init, headers });
    };

    const answer = await sendIn(first);
    if (!isTurnedAway(answer) || !second || new URL(baseURL).hostname === OWN_HOST) return answer;
    const said = await answer.text();
    const refusal = new Response(said, answer);
    // With this type of error the key was read, and lacks a right.
    if (said.includes('"permission_error"')) return refusal;
    const retried = await sendIn(second);
    if (isTurnedAway(retried)) {
      await retried.body?.cancel();
      return refusal;
    }
    accepted.set(baseURL, second);
    return retried;
  };
}

/** Amazon's API Gateway, for one, answers a missing key with 403. */
function isTurnedAway({ status }: Response): boolean {
  return status === 401 || status === 403;
}
