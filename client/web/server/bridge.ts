import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod/mini";
import type { Env } from "../../../protocol/environment.ts";
import { HearthError, messageOf } from "../../../protocol/errors.ts";
import type { Method } from "../../../protocol/methods/methods.ts";
import { oneLine } from "../../../protocol/text.ts";
import type { Handshake } from "../../core/connection.ts";
import { dial } from "../../sdk/dial.ts";
import type { Answers } from "../wire/handshake.ts";
import { WEB_LIMITS } from "./limits.ts";
import { PAGE_METHODS } from "./methods.ts";
import type { PageSocket } from "./page-socket.ts";

const Call = z.object({ id: z.union([z.number(), z.string()]), method: z.string(), params: z.optional(z.unknown()) });
type Call = z.infer<typeof Call>;

/** Gives a signed-in page a connection of its own to the daemon, until either end closes. */
export async function bridge(page: PageSocket, env: Env, edition: string): Promise<void> {
  let daemon: Handshake;
  try {
    daemon = await dial({
      name: "web",
      env,
      approver: true,
      autoStart: true,
      // The daemon queues nothing for a client that stops reading, and later serves it from the database.
      onSocket(socket) {
        page.onPressure = (isBehind) => (isBehind ? socket.pause() : socket.resume());
      },
    });
  } catch (error) {
    page.send({ failure: messageOf(error) } satisfies Answers["proof"]);
    return page.close(1011);
  }
  const { connection } = daemon;
  const underWay = new Set<Promise<void>>();
  connection.onNotification = (method, params) => page.send({ jsonrpc: "2.0", method, params });
  void page.closed.then(() => connection.close());
  void connection.closed.then(async () => {
    await Promise.all(underWay);
    if (connection.wasStopped) page.send({ jsonrpc: "2.0", method: "daemon/stopped" });
    page.close(1012);
  });
  page.send({ ready: edition } satisfies Answers["proof"]);

  const pace = pacer(WEB_LIMITS.callsPerSecond);
  while (page.isOpen) {
    const call = Call.safeParse(await page.read()).data;
    if (!call) return page.close(1008);
    const answered: Promise<void> = answer(call, daemon).then((response) => {
      underWay.delete(answered);
      page.send({ jsonrpc: "2.0", id: call.id, ...response });
    });
    underWay.add(answered);
    if (underWay.size >= WEB_LIMITS.callsAtOnce) await Promise.race(underWay);
    await pace();
  }
}

async function answer({ method, params }: Call, { connection, info }: Handshake): Promise<object> {
  try {
    // The server has introduced the connection, with its own environment. What the page says of itself is not used.
    if (method === "initialize") return { result: info };
    if (!PAGE_METHODS.has(method))
      throw new HearthError("Forbidden", `The page may not call ${oneLine(method, 80)}. Use the terminal for that.`);
    return { result: await connection.call(method as Method, params as never) };
  } catch (error) {
    const { code, message } = error instanceof HearthError ? error : new HearthError("Internal", messageOf(error));
    return { error: { code, message } };
  }
}

/** Each use past `most` in one second waits for the next second. */
function pacer(most: number): () => Promise<void> {
  let since = 0;
  let count = 0;
  return async () => {
    if (++count >= most) await sleep(Math.max(0, since + 1000 - performance.now()));
    else if (performance.now() - since < 1000) return;
    since = performance.now();
    count = 0;
  };
}
