import { randomUUID } from "node:crypto";
import { createWriteStream, existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import * as z from "zod";
import type { Env } from "../../../protocol/environment.ts";
import { HearthError } from "../../../protocol/errors.ts";
import { MarkdownWriter } from "../../../protocol/events/markdown.ts";
import type { Result, ValidParams } from "../../../protocol/methods/methods.ts";
import { statePaths } from "../../../protocol/wire/address.ts";
import { openStore } from "../../store/store.ts";
import type { ForeignFormat } from "../common/conversation.ts";
import type { Log } from "../common/log.ts";
import { familyOf } from "./family.ts";
import { FOREIGN_FORMATS } from "./formats.ts";
import { type Emit, fileExists } from "./job.ts";
import { LeftOut } from "./left-out.ts";
import { writeNative } from "./native.ts";
import { openLog } from "./open-log.ts";
import { storedLog } from "./stored-log.ts";

type Order = ValidParams<"log/export"> & { home: string; env: Env };

/** A file that is whole, and the name that it is to get. */
export interface Draft {
  draft: string;
  path: string;
}

/**
 * Writes drafts into a folder beside the file that was asked for, laid out as they will be, so that they can be read
 * back together. The daemon gives them their names. `beside` are the sub-agents' files.
 */
export async function write(order: Order, emit: Emit): Promise<Result<"log/export"> & Draft & { beside: Draft[] }> {
  const { to, place, env } = order;
  const { log: source, warnings } = order.path ? await openLog(order.path) : stored(order);
  const foreign = to === "claude-code" || to === "codex" ? FOREIGN_FORMATS[to] : undefined;
  const { sourceId } = source.header;
  const keepsId = !foreign || (!place && z.guid().safeParse(sourceId).success);
  const header = { ...source.header, sourceId: order.exportId ?? (keepsId ? sourceId : randomUUID()) };
  let hasMessages = false;
  async function* events(): ReturnType<Log["events"]> {
    for await (const event of source.events()) {
      hasMessages ||= event.type === "user.message" || event.type === "assistant.message";
      yield event;
    }
  }
  const leftOut = new LeftOut(to);
  const log = leftOut.watching({ ...source, header, events });

  const path = order.out ?? foreign?.placeOf(header, env) ?? "";
  if (existsSync(path)) throw fileExists(path);
  if (place) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  if (!existsSync(dirname(path))) throw new HearthError("NotFound", `There is no folder ${dirname(path)}.`);
  const folder = join(dirname(path), `.hearth-${randomUUID()}.part`);
  await emit({ draft: folder });
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const draft = join(folder, "draft.jsonl");
  let beside: Draft[] = [];
  if (foreign) beside = await writeFamily(foreign, log, { draft, path }, leftOut, order.oneFile);
  else await save(draft, to === "hearth" ? writeNative(log) : writeMarkdown(log));
  if (order.path && !hasMessages) {
    const empty = `${order.path} has no messages, so there is nothing to convert.`;
    throw new HearthError("InvalidParams", [empty, ...warnings()].join(" "));
  }
  const { sourceId: exportId, cwd } = header;
  const subAgentFiles = beside.map((file) => file.path);
  return { path, draft, beside, exportId, cwd, warnings: warnings(), subAgentFiles, leftOut: leftOut.list() };
}

async function writeFamily(
  format: ForeignFormat,
  family: Log,
  lead: Draft,
  leftOut: LeftOut,
  oneFile = false,
): Promise<Draft[]> {
  const beside: Draft[] = [];
  const onOrphan = (): void => leftOut.add("the logs of sub-agents whose calls are not exported");
  for await (const { log, descent } of familyOf(family, onOrphan)) {
    const lines = format.write(log.header, log.events, descent);
    if (!descent) {
      await save(lead.draft, lines);
      continue;
    }
    const [draft, path] = [lead.draft, lead.path].map((each) => format.subAgentPath(each, log.header));
    if (oneFile || !draft || !path) {
      leftOut.add(`the sub-agents' logs, which need ${oneFile ? "files of their own" : "a name that ends in .jsonl"}`);
      break;
    }
    await save(draft, lines);
    beside.push({ draft, path });
    const [drafted, final] = [draft, path].map((each) => format.subAgentNote?.(each, descent));
    if (!drafted || !final) continue;
    await save(drafted.path, [drafted.text]);
    beside.push({ draft: drafted.path, path: final.path });
  }
  return beside;
}

function save(path: string, lines: AsyncIterable<string> | Iterable<string>): Promise<void> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  return pipeline(lines, createWriteStream(path, { flags: "wx", mode: 0o600, flush: true }));
}

/** This process only reads the database: the daemon stays its one writer. */
function stored({ home, sessionId = "" }: Order): { log: Log; warnings(): string[] } {
  const store = openStore(statePaths(home).database, join(import.meta.dirname, "..", "migrations"));
  return { log: storedLog(store, sessionId), warnings: () => [] };
}

/** Each sub-agent's conversation follows its parent's. */
async function* writeMarkdown({ header, events, subAgents }: Log, label = ""): AsyncGenerator<string> {
  const markdown = new MarkdownWriter();
  yield label
    ? `\n${markdown.heading(`Sub-agent ${label} ${header.title ?? ""}`)}`
    : markdown.heading(header.title ?? "");
  for await (const event of events()) yield markdown.passage(event);
  let number = 0;
  for await (const child of subAgents()) yield* writeMarkdown(child, `${label}${++number}.`);
}
