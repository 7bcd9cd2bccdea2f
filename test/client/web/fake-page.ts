// What a browser does, without one: for the checks that the real page would never run into.
import { on, once } from "node:events";
import { type IncomingHttpHeaders, request } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { type Credential, HEARTBEAT, sign } from "../../../client/web/wire/handshake.ts";
import type { Json } from "../../support/script.ts";
import type { Web } from "../../support/web.ts";

export async function fetchFrom(web: Web, path: string, headers: IncomingHttpHeaders = {}, method = "GET") {
  const [response] = await once(request(web.origin, { path, headers, method, agent: false }).end(), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

/** Always connects to the server's own port. `as` is the origin that a browser would believe it to be. */
export async function openSocket(web: Web, as = web.origin, headers: object = { origin: as }) {
  const url = `${web.origin.replace("http", "ws")}/socket`;
  const socket = new WebSocket(url, { headers: { host: new URL(as).host, ...headers } });
  onTestFinished(() => socket.terminate());
  const messages = on(socket, "message");
  const closed = new Promise<number>((resolve) => socket.on("close", resolve).on("error", () => {}));
  await once(socket, "open");
  const send = (message: object) => socket.send(JSON.stringify(message));
  /** The next message that is no heartbeat, or else `{ closed: CODE }`. */
  const next = async (): Promise<Json> => {
    const message = await Promise.race([
      messages.next().then(({ value }) => JSON.parse(value[0])),
      closed.then((code) => ({ closed: code })),
    ]);
    return message.method === HEARTBEAT.method ? next() : message;
  };
  const ask = (message: object) => {
    send(message);
    return next();
  };
  let id = 0;
  return {
    socket,
    closed,
    send,
    next,
    ask,
    redeem: (link: string) => ask({ token: new URL(link).hash.slice(1) }),
    async prove({ id, key }: Credential) {
      const answer = await ask({ id, nonce: "n" });
      return answer.closed ? answer : ask({ proof: await sign(key, "page", answer.nonce) });
    },
    async call(method: string, params: object = {}) {
      let message = await ask({ jsonrpc: "2.0", id: ++id, method, params });
      while (message.method) message = await next();
      return message;
    },
  };
}

export async function signedIn(web: Web) {
  const page = await openSocket(web);
  const { credential } = await page.redeem(web.url);
  if (!(await page.prove(credential)).ready) throw new Error("The page was not let in.");
  return { ...page, credential };
}
