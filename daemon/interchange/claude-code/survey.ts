import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import type { JsonObject } from "../../../protocol/content/content.ts";
import { fingerprint } from "../common/call-ids.ts";
import { count, type Header, type Tally } from "../common/conversation.ts";
import { listFolder } from "../common/list-folder.ts";
import { isObject, objectOf, parseObject, readRecords } from "../common/log-lines.ts";
import { leftOutIf, textOf, timeOf } from "../common/record-shape.ts";
import { LEFT_OUT_RECORDS, LINKED, TITLES } from "./records.ts";
import { KINDS, NO_PARENT, PREVIOUS, Tree } from "./tree.ts";

export interface Survey {
  header: Header;
  tree: Tree;
  /** The lines from which a compaction kept the messages whole. */
  keptFrom: Set<number>;
  /** By the id of the call that started each. */
  subAgents: Map<string, { childSessionId: string; agent: string; prompt?: string }[]>;
}

/** The first pass over a log: its header, and which lines make up the conversation. */
export async function survey(path: string, tally: Tally): Promise<Survey> {
  const header: Header = { format: "claude-code", sourceId: "", startedAt: 0, original: [], subAgents: [] };
  const found: Survey = { header, tree: new Tree(), keptFrom: new Set(), subAgents: new Map() };
  const titles: { custom?: string; made?: string } = {};
  const named = new Set<string>();
  let isSubAgent: boolean | undefined;
  for await (const { record, line, offset, length } of readRecords(path, tally)) {
    const type = textOf(record.type) ?? "";
    if (TITLES.has(type)) {
      titles.custom = textOf(record.customTitle) ?? titles.custom;
      titles.made = textOf(record.aiTitle) ?? textOf(record.summary) ?? titles.made;
      count(tally.records.carried, type);
      continue;
    }
    // A kind of record that we do not know may still be a link in the chain.
    if (!LINKED.has(type) && !(record.uuid && "parentUuid" in record)) {
      const [fate, name] = leftOutIf(LEFT_OUT_RECORDS, record.type);
      count(tally.records[fate], name);
      continue;
    }
    isSubAgent ??= record.isSidechain === true;
    if (record.isSidechain === true && !isSubAgent) {
      count(tally.records.leftOut, "(a sub-agent's line in its parent's log)");
      continue;
    }
    header.sourceId ||= textOf(isSubAgent ? record.agentId : record.sessionId) ?? "";
    if (isSubAgent) header.parentId ??= textOf(record.sessionId);
    header.startedAt ||= timeOf(record.timestamp) ?? 0;
    header.cwd ??= textOf(record.cwd);
    header.version ??= textOf(record.version);

    const id = fingerprint(textOf(record.uuid) ?? `line ${line}`);
    const reply = idOf(type === "assistant" && objectOf(record.message).id) ?? 0;
    found.tree.add({ line, offset, length, id, reply, kind: kindOf(record), parent: parentOf(record) });
    const child = textOf(objectOf(record.toolUseResult).agentId);
    if (child && /^[\w-]+$/.test(child)) named.add(child);
    const kept = firstKept(record);
    if (kept) found.keptFrom.add(kept);
  }
  header.sourceId ||= basename(path, ".jsonl");
  header.title = titles.custom ?? titles.made;
  tally.bridged = found.tree.chooseBranch();
  tally.abandoned = found.tree.abandoned();
  await findSubAgents(path, found, named);
  return found;
}

/** The first line that this compaction kept, if the record is one. */
export function firstKept(record: JsonObject): number | undefined {
  if (!record.compactMetadata) return undefined;
  const { preservedMessages, preservedSegment } = objectOf(record.compactMetadata);
  const { uuids } = objectOf(preservedMessages);
  return idOf(Array.isArray(uuids) ? uuids[0] : objectOf(preservedSegment).headUuid);
}

function idOf(value: unknown): number | undefined {
  return typeof value === "string" && value ? fingerprint(value) : undefined;
}

function parentOf(record: JsonObject): number {
  if (record.subtype === "compact_boundary") return idOf(record.logicalParentUuid) ?? PREVIOUS;
  return idOf(record.parentUuid) ?? (record.parentUuid === null ? NO_PARENT : PREVIOUS);
}

function kindOf({ type, message }: JsonObject): number {
  if (type !== "user") return type === "assistant" ? KINDS.reply : KINDS.other;
  const { content } = objectOf(message);
  const isResult = (block: unknown): boolean => isObject(block) && block.type === "tool_result";
  return Array.isArray(content) && content.some(isResult) ? KINDS.result : KINDS.said;
}

/** What our exports add to a sub-agent's `.meta.json`. */
const Exported = z.object({
  parentId: z.string().optional(),
  tasks: z.array(z.object({ callId: z.string(), prompt: z.string().optional() })),
});

/** The logs of a whole family lie in one folder. */
async function findSubAgents(path: string, { header, subAgents }: Survey, named: Set<string>): Promise<void> {
  const isLead = !header.parentId;
  // Some versions put these logs beside their parent's.
  for (const sourceId of isLead ? named : []) {
    const log = join(dirname(path), `agent-${sourceId}.jsonl`);
    if (existsSync(log)) header.subAgents.push({ sourceId, path: log });
  }
  const folder = isLead ? join(dirname(path), basename(path, ".jsonl"), "subagents") : dirname(path);
  for (const log of basename(folder) === "subagents" ? await listFolder(folder) : []) {
    const sourceId = /^agent-(.+)\.jsonl$/.exec(basename(log))?.[1];
    if (!sourceId) continue;
    // Older versions write no such file. The call's result then names the agent.
    const meta = parseObject(await readFile(log.replace(/\.jsonl$/, ".meta.json"), "utf8").catch(() => ""));
    const exported = Exported.safeParse(meta?.hearth).data;
    if (exported?.parentId !== (isLead ? undefined : header.sourceId)) continue;
    header.subAgents.push({ sourceId, path: log });
    const child = { childSessionId: sourceId, agent: textOf(meta?.agentType) ?? "agent" };
    for (const { callId, prompt } of exported?.tasks ?? [{ callId: textOf(meta?.toolUseId), prompt: undefined }])
      if (callId) subAgents.set(callId, [...(subAgents.get(callId) ?? []), { ...child, prompt }]);
  }
}
