import { basename, dirname } from "node:path";
import { type Header, newTally } from "../common/conversation.ts";
import { listFolder } from "../common/list-folder.ts";
import { objectOf, readRecords } from "../common/log-lines.ts";
import { countRecord, textOf, timeOf } from "../common/record-shape.ts";
import { userContent } from "./content.ts";
import { enveloped, spawnIn } from "./records.ts";

export interface Survey {
  header: Header;
  /** The spans of lines that the user took back, in order. */
  rolledBack: { from: number; to: number }[];
}

/** The first pass over a log, for what must be known before its first event. It counts nothing. */
export async function survey(path: string): Promise<Survey> {
  const sourceId = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/.exec(basename(path))?.[0] ?? basename(path, ".jsonl");
  const header: Header = { format: "codex", sourceId, startedAt: 0, original: [], subAgents: [] };
  const rolledBack: Survey["rolledBack"] = [];
  const prompts: number[] = [];
  const children = new Set<string>();
  const scratch = newTally();
  for await (const { line, record: written } of readRecords(path, scratch)) {
    const record = enveloped(written);
    const payload = objectOf(record.payload);
    header.startedAt ||= timeOf(payload.timestamp) ?? timeOf(record.timestamp) ?? 0;
    // A fork repeats its parent's header after its own.
    if (record.type === "session_meta" && header.original.length === 0) {
      header.original.push(record);
      header.sourceId = textOf(payload.id) ?? sourceId;
      header.cwd = textOf(payload.cwd);
      header.version = textOf(payload.cli_version);
      header.parentId = parentIn(payload);
      header.title = textOf(objectOf(record.hearth).title);
    } else if (record.type === "response_item" && payload.role === "user") {
      countRecord(scratch, line, () => {
        if (userContent(payload, scratch).typed) prompts.push(line);
        return ["carried", "message"];
      });
    } else if (payload.type === "thread_rolled_back" && Number(payload.num_turns) > 0) {
      const from = prompts.splice(-Number(payload.num_turns))[0] ?? line;
      while ((rolledBack.at(-1)?.from ?? 0) >= from) rolledBack.pop();
      rolledBack.push({ from, to: line });
    } else if (record.type === "event_msg") {
      if (payload.type === "thread_name_updated") header.title = textOf(payload.thread_name);
      const child = spawnIn(payload)?.childSessionId;
      if (child) children.add(child);
    }
  }
  if (children.size > 0) header.subAgents = await findSubAgents(path, children);
  return { header, rolledBack };
}

export function parentIn({ parent_thread_id, source }: Record<string, unknown>): string | undefined {
  return textOf(parent_thread_id ?? objectOf(objectOf(objectOf(source).subagent).thread_spawn).parent_thread_id);
}

/** A sub-agent may have started on a later day, and so be in another folder of the same tree. */
async function findSubAgents(path: string, ids: Set<string>): Promise<Header["subAgents"]> {
  const root = dirname(path).replace(/\/\d{4}\/\d\d\/\d\d$/, "");
  return (await listFolder(root, root !== dirname(path)))
    .map((log) => ({ sourceId: basename(log, ".jsonl").slice(-36), path: log }))
    .filter(({ sourceId }) => ids.has(sourceId));
}
