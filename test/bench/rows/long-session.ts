// The next reply of a long, live session, beside a bare request with the same body.

import { join } from "node:path";
import type { Session } from "../../../client/sdk/index.ts";
import type { ModelRequest, Reply, ScriptedCall } from "../../support/script.ts";
import { bareRequests } from "../bare-requests.ts";
import { warmFloor } from "../floor/floor.ts";
import type { Goal } from "../goal.ts";
import { commitAll, sourcePath, writeSources } from "../repository.ts";
import { interleaved, printTable, REPLY, type Rig, timed } from "../rig.ts";
import type { Figures, Plan } from "./figures.ts";

const SIZES = [2600, 20_000];
const FILES = 500;
const READS_A_ROUND = 16;
const BYTES_A_TOKEN = 4;
const WORK = "bench-work: look through the next files, and mark the last one.";
const NEXT = "bench-next";
const SUMMARY = "The files were read in order, and some were marked. ".repeat(150);

export function longSessionGoals(figures: Figures): Goal[] {
  return SIZES.map((size) => [
    `Next reply at ${size.toLocaleString("en")} events to a bare request`,
    figures[size],
    1.5,
    figures[`floor ${size}`],
  ]);
}

export async function measureLongSession(rig: Rig, { passes }: Plan): Promise<Figures> {
  const cwd = join(rig.scratch, "sources");
  writeSources(cwd, FILES, { functions: 10 });
  commitAll(cwd);
  rig.model.respond(worker());
  const hearth = await rig.connect("long");
  const session: Session = await hearth.createSession({ cwd, settings: { autoApprove: true } });
  const counts = { "history.pruned": 0, "history.compacted": 0 };
  const send = async (prompt: string) => {
    const { status, reason, text } = await session.send(prompt, {
      onEvent: ({ type }) => type in counts && counts[type]++,
    });
    if (text !== REPLY) throw new Error(`A turn ${status}: ${reason}`);
  };
  const figures: Figures = {};
  const rows = [];
  for (const size of SIZES) {
    while ((await session.info()).seq < size) await send(WORK);
    // If the history is due to be cut, this reply cuts it, so that the recorded body is like those that follow.
    await send(NEXT);
    const [{ body }] = await Promise.all([rig.model.nextRequest(), send(NEXT)]);
    const { seq } = await session.info();
    const bare = bareRequests(rig, [body]);
    const seen = Array.from({ length: FILES }, (_, index) => join(cwd, sourcePath(index)));
    const floor = await warmFloor(rig, { bodies: [body], seen });
    const measures = { reply: () => timed(() => send(NEXT)), bare: bare.measure, floor: floor.overSocket };
    const ms = await interleaved(measures, passes).finally(() => [bare.close(), floor.close()]);
    figures[size] = ms.reply / ms.bare;
    figures[`floor ${size}`] = ms.floor / ms.bare;
    const kilobytes = Buffer.byteLength(JSON.stringify(body)) / 1000;
    rows.push([...[seq, ...Object.values(counts), body.messages.length].map(String), kilobytes, ms.reply, ms.bare]);
  }
  hearth.close();
  printTable([["Events", "Prunings", "Compactions", "Messages", "Body, KB", "Next reply, ms", "Bare, ms"], ...rows]);
  return figures;
}

/**
 * A model whose turn of work is a round of reads, a round of reads with an edit, and an answer. It reports usage by the
 * size of the request, so the daemon prunes and compacts when it would with a real one.
 */
function worker(): (request: ModelRequest) => Reply {
  let file = 0;
  const reads = (): ScriptedCall[] =>
    Array.from({ length: READS_A_ROUND }, () => ({ tool: "read_file", input: { path: sourcePath(++file % FILES) } }));
  const replyTo = ({ lastText, lastResults }: ModelRequest): Reply => {
    const failed = lastResults.find(({ ok }) => !ok);
    if (failed) throw new Error(failed.text);
    if (lastText.includes("replaced by your notes")) return { text: SUMMARY };
    if (lastResults.length === READS_A_ROUND) {
      const edit = { tool: "append", input: { path: sourcePath(file % FILES), content: `// Seen as ${file}.\n` } };
      return { text: "That one needs a mark.", calls: [edit, ...reads()] };
    }
    const isNewWork = lastResults.length === 0 && lastText.lastIndexOf(WORK) > lastText.lastIndexOf(NEXT);
    return isNewWork ? { text: "I will read the next files.", calls: reads() } : { text: REPLY };
  };
  return (request) => {
    const bytes = Number(request.headers["content-length"]);
    if (!bytes) throw new Error("The request does not state its length.");
    return { ...replyTo(request), usage: { input: Math.ceil(bytes / BYTES_A_TOKEN) } };
  };
}
