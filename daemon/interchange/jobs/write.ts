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
import type { Log } from "../common/log.ts";
import { FOREIGN_FORMATS } from "./formats.ts";
import { type Emit, fileExists } from "./job.ts";
import { writeNative } from "./native.ts";
import { openLog } from "./open-log.ts";
import { storedLog } from "./stored-log.ts";

type Order = ValidParams<"log/export"> & { home: string; env: Env };

/** Writes a draft beside the file that was asked for. The daemon gives it its name. */
export async function write(order: Order, emit: Emit): Promise<Result<"log/export"> & { draft: string }> {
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
  const log = { ...source, header, events };

  const path = order.out ?? foreign?.placeOf(header, env) ?? "";
  if (existsSync(path)) throw fileExists(path);
  if (place) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  if (!existsSync(dirname(path))) throw new HearthError("NotFound", `There is no folder ${dirname(path)}.`);
  const draft = join(dirname(path), `.hearth-${randomUUID()}.part`);
  await emit({ draft });
  process.on("exit", () => rmSync(draft, { force: true }));
  const lines = foreign?.write(header, log.events) ?? (to === "hearth" ? writeNative(log) : writeMarkdown(log));
  await pipeline(lines, createWriteStream(draft, { flags: "wx", mode: 0o600, flush: true }));
  if (order.path && !hasMessages) {
    const empty = `${order.path} has no messages, so there is nothing to convert.`;
    throw new HearthError("InvalidParams", [empty, ...warnings()].join(" "));
  }
  return { path, draft, exportId: header.sourceId, cwd: header.cwd, warnings: warnings() };
}

/** This process only reads the database: the daemon stays its one writer. */
function stored({ home, sessionId = "" }: Order): { log: Log; warnings(): string[] } {
  const store = openStore(statePaths(home).database, join(import.meta.dirname, "..", "migrations"));
  return { log: storedLog(store, sessionId), warnings: () => [] };
}

async function* writeMarkdown({ header, events }: Log): AsyncGenerator<string> {
  const markdown = new MarkdownWriter();
  yield markdown.heading(header.title ?? "");
  for await (const event of events()) yield markdown.passage(event);
}
