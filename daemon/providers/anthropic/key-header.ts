import { Readable } from "node:stream";
import type { Answer, Send } from "../common/send.ts";

/** The SDK's own choice first. Older gateways read only the second. */
const KEY_HEADERS = ["authorization", "x-api-key"];
const OWN_HOST = "api.anthropic.com";

/** By base URL, the header in which a gateway last took a key. */
const accepted = new Map<string, string>();

/**
 * Sends the key in one header, and tries the other when a gateway turns the key away. A header that the user has set
 * stays as it is, and an empty key is not sent.
 */
export function withKey(send: Send, baseURL: string, key: string): Send {
  return async (request) => {
    const free = KEY_HEADERS.filter((name) => !(name in request.headers));
    const [first, second] = accepted.get(baseURL) === free[1] ? free.toReversed() : free;
    if (!key || !first) return send(request);
    const sendIn = (name: string): Promise<Answer> =>
      send({ ...request, headers: { ...request.headers, [name]: name === "authorization" ? `Bearer ${key}` : key } });

    const answer = await sendIn(first);
    if (!isTurnedAway(answer) || !second || new URL(baseURL).hostname === OWN_HOST) return answer;
    const said = Buffer.concat(await answer.body.toArray());
    const refusal = { ...answer, body: Readable.from(said, { objectMode: false }) };
    // With this type of error the key was read, and lacks a right.
    if (said.includes('"permission_error"')) return refusal;
    const retried = await sendIn(second);
    if (isTurnedAway(retried)) {
      retried.body.destroy();
      return refusal;
    }
    accepted.set(baseURL, second);
    return retried;
  };
}

/** Amazon's API Gateway, for one, answers a missing key with 403. */
function isTurnedAway({ status }: Answer): boolean {
  return status === 401 || status === 403;
}
