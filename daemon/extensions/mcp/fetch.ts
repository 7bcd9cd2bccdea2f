import type { Env } from "../../../protocol/environment.ts";
import { JsonShape } from "../../../protocol/json/json-shape.ts";
import { VERSION } from "../../../protocol/version.ts";
import { Pace } from "../../../tools/programs/pace.ts";
import { MOST_MESSAGE_VALUES } from "../../../tools/programs/server-messages.ts";
import { type Fetch, fetchFor } from "../../providers/common/http.ts";

export const LARGEST_MIB = 16;
const EVENT_ENDS = ["\n\n", "\n\r\n"];

/** Requests to a remote server, which name Hearth. Each message of an answer is held to the limits. */
export function boundedFetch(env: Env, onExcess?: (why: string) => void): Fetch {
  const pace = new Pace();
  return async (target, init) => {
    const headers = new Headers(init?.headers);
    if (!headers.has("user-agent")) headers.set("user-agent", `hearth/${VERSION}`);
    const response = await fetchFor(env)(target, { ...init, headers });
    const isStream = response.headers.get("content-type")?.startsWith("text/event-stream");
    let shape = new JsonShape(MOST_MESSAGE_VALUES);
    let bytes = 0;
    const bounded = new TransformStream<Uint8Array, Uint8Array>({
      async transform(chunk, stream) {
        bytes += chunk.length;
        const excess = bytes > LARGEST_MIB * 2 ** 20 ? `is over ${LARGEST_MIB} MiB` : shape.excessAfter(chunk);
        if (excess) {
          const why = `it sent a message that ${excess}`;
          onExcess?.(why);
          throw new Error(why);
        }
        const end = isStream ? Math.max(...EVENT_ENDS.map((mark) => Buffer.from(chunk).lastIndexOf(mark))) : -1;
        if (end >= 0) {
          bytes = chunk.length - end;
          shape = new JsonShape(MOST_MESSAGE_VALUES);
          shape.excessAfter(chunk.subarray(end));
        }
        stream.enqueue(chunk);
        await pace.rest(chunk.length);
      },
    });
    return new Response(response.body?.pipeThrough(bounded), response);
  };
}
