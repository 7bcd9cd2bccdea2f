import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { type Environment, type ForeignFormat, type Header, newTally } from "../common/conversation.ts";
import { listFolder } from "../common/list-folder.ts";
import { isObject, objectOf, readRecords } from "../common/log-lines.ts";
import { read } from "./read.ts";
import { isBareHeader } from "./records.ts";
import { parentIn } from "./survey.ts";
import { write } from "./write.ts";

export const codex: ForeignFormat = {
  name: "codex",
  recognise: (records) =>
    records.some(
      (record) =>
        ((record.type === "session_meta" || record.type === "response_item") && isObject(record.payload)) ||
        record.record_type === "state" ||
        isBareHeader(record),
    ),
  read,
  write,
  async findLogs(env) {
    const logs: string[] = [];
    for (const path of await listFolder(sessionsFolder(env), true)) {
      // A log that cannot be opened is listed all the same, so that importing it says why.
      if (/^rollout-.*\.jsonl$/.test(basename(path)) && !(await isSubAgent(path).catch(() => false))) logs.push(path);
    }
    return logs;
  },
  placeOf: (header, env) => join(sessionsFolder(env), ...timeOf(header).slice(0, 10).split("-"), nameOf(header)),
  subAgentPath: (leadPath, header) => join(dirname(leadPath), nameOf(header)),
};

function timeOf({ startedAt }: Header): string {
  return new Date(startedAt).toISOString().slice(0, 19).replaceAll(":", "-");
}

function nameOf(header: Header): string {
  return `rollout-${timeOf(header)}-${header.sourceId}.jsonl`;
}

function sessionsFolder(env: Environment): string {
  return join(env.CODEX_HOME || join(env.HOME || homedir(), ".codex"), "sessions");
}

async function isSubAgent(path: string): Promise<boolean> {
  for await (const { record } of readRecords(path, newTally())) return parentIn(objectOf(record.payload)) !== undefined;
  return false;
}
