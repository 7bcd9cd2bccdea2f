import * as z from "zod";
import { JsonObject } from "../../../protocol/content/content.ts";
import { HearthError } from "../../../protocol/errors.ts";
import { EventBody } from "../../../protocol/events/events.ts";
import { explainIssues } from "../../../protocol/json/validation.ts";
import { VERSION } from "../../../protocol/version.ts";
import type { FrozenPrefix } from "../../store/prefixes.ts";
import { count, countedOnce, Header, newTally, type Tally } from "../common/conversation.ts";
import type { Log } from "../common/log.ts";
import { type Place, readRecords, recordsAt } from "../common/log-lines.ts";

const FORMAT_VERSION = 1;

const Time = z.number().min(0).max(8.64e15);
const Opening = z.object({ formatVersion: z.int().min(1), writtenBy: z.string() });
const SessionLine = Header.omit({ subAgents: true, version: true }).extend({ startedAt: Time });
const Stamp = z.object({ at: Time, by: z.string().optional() });
const PrefixLine = z.object({
  hash: z.string(),
  prefix: z.looseObject({
    system: z.string(),
    tools: z.array(z.looseObject({ name: z.string(), description: z.string(), inputSchema: JsonObject })),
    serverSearch: z.boolean(),
    recipe: z.string(),
    told: z.record(z.string(), z.string()),
  }),
});

export function isNative([first]: JsonObject[]): boolean {
  return first?.type === "hearth.log";
}

/** An opening line, then for each session its header and events, then a line that shows that nothing is missing. */
export async function* writeNative(lead: Log): AsyncGenerator<string> {
  let lines = 0;
  const line = (record: object): string => {
    lines++;
    return `${JSON.stringify(record)}\n`;
  };
  const written = new Set<string>();
  async function* session(log: Log, parentId?: string): AsyncGenerator<string> {
    const { subAgents: _subAgents, version: _version, ...header } = log.header;
    yield line({ type: "hearth.session", ...header, parentId });
    for await (const event of log.events()) {
      if (event.type === "prefix.frozen" && !written.has(event.hash)) {
        written.add(event.hash);
        yield line({ type: "hearth.prefix", hash: event.hash, prefix: log.prefix(event.hash) });
      }
      yield line(event);
    }
    for await (const child of log.subAgents()) yield* session(child, header.sourceId);
  }
  yield line({ type: "hearth.log", formatVersion: FORMAT_VERSION, writtenBy: VERSION });
  yield* session(lead);
  yield line({ type: "hearth.end", lines });
}

interface Section {
  header: Header;
  places: Place[];
  children: Section[];
}

/** Only Hearth writes these files, so one with a fault is refused and not read in part. */
export async function readNative(path: string, tally: Tally): Promise<Log> {
  const refuse = (why: string): never => {
    throw new HearthError("InvalidParams", `${path} is a damaged Hearth log: ${why}. Export the session again.`);
  };
  const valid = <Value>(schema: z.ZodType<Value>, record: JsonObject, line: number): Value => {
    const parsed = schema.safeParse(record);
    return parsed.success ? parsed.data : refuse(`line ${line}: ${explainIssues(parsed.error)}`);
  };

  const sections = new Map<string, Section>();
  const prefixes = new Map<string, FrozenPrefix>();
  let [lines, isWhole] = [0, false];
  let version: string | undefined;
  let current: Section | undefined;
  for await (const { record, ...place } of readRecords(path, tally)) {
    isWhole = record.type === "hearth.end" && record.lines === lines;
    if (lines++ === 0) {
      const { formatVersion, writtenBy } = valid(Opening, record, place.line);
      if (formatVersion > FORMAT_VERSION)
        throw new HearthError("InvalidParams", `${path} was written by a newer Hearth. Upgrade to read it.`);
      version = writtenBy;
    } else if (record.type === "hearth.session") {
      const header = { ...valid(SessionLine, record, place.line), version, subAgents: [] };
      const parent = sections.get(header.parentId ?? "");
      if (sections.has(header.sourceId) || (current && !parent)) refuse(`line ${place.line}: a session out of place`);
      current = { header, places: [], children: [] };
      parent?.children.push(current);
      parent?.header.subAgents.push({ sourceId: header.sourceId, path });
      sections.set(header.sourceId, current);
    } else if (record.type === "hearth.prefix") {
      const { hash, prefix } = valid(PrefixLine, record, place.line);
      prefixes.set(hash, prefix);
    } else if (record.type !== "hearth.end") {
      (current ?? refuse(`line ${place.line}: an event before any session`)).places.push(place);
    }
  }
  const [unreadable] = tally.unreadable;
  if (unreadable) refuse(`line ${unreadable.line} is ${unreadable.reason}`);
  if (!isWhole) refuse("lines are missing or have been added");

  const logOf = ({ header, places, children }: Section, tally: Tally): Log => ({
    header,
    events: countedOnce(tally, async function* ({ records }) {
      for await (const [{ line }, record] of recordsAt(path, places)) {
        const event = { ...valid(EventBody, record, line), ...valid(Stamp, record, line) };
        if (event.type === "prefix.frozen" && !prefixes.has(event.hash)) refuse(`line ${line}: an unknown prefix`);
        count(records.carried, event.type);
        yield event;
      }
    }),
    prefix: (hash) => prefixes.get(hash),
    subAgents: () => children.map((child) => logOf(child, newTally())),
  });
  const [lead] = sections.values();
  return logOf(lead ?? refuse("it has no session"), tally);
}
