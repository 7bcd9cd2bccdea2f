import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Env } from "../../../protocol/environment.ts";
import { HearthError, messageOf } from "../../../protocol/errors.ts";
import { ago, columns, oneLine, plural } from "../../../protocol/text.ts";
import { realPathOf } from "../../../tools/folder.ts";
import { denyList } from "../../config/deny-list.ts";
import { checkoutOf } from "../../config/files/checkout.ts";
import { claudeCode } from "../claude-code/format.ts";
import type { ConversationEvent, Counts } from "../common/conversation.ts";
import { firstRecords } from "../common/log-lines.ts";
import { openLog } from "./open-log.ts";

const MOST_LISTED = 20;
const MOST_FILES = 30;
const WRITING_TOOLS = ["Edit", "MultiEdit", "Write", "NotebookEdit"];

interface Query {
  cwd: string;
  env: Env;
  denyPaths: string[];
  home: string;
  /** The start of an id, or `last`. */
  session?: string;
  tail?: number;
}

/** The lines of the op `claude-log`. A session is named only by its id, so no other project's can be reached. */
export async function claudeLog(query: Query): Promise<string[]> {
  const { session, tail } = query;
  const paths = await logsOfProject(query);
  if (session === undefined) return list(paths);
  const found = session === "last" ? paths.slice(0, 1) : paths.filter((path) => idOf(path).startsWith(session));
  if (!found[0] || found.length > 1) {
    const count = found.length > 1 ? "more than one" : "no";
    throw new HearthError(
      "NotFound",
      `This project has ${count} Claude Code session "${session}". claude-log lists them.`,
    );
  }
  return tail ? lastSteps(found[0], tail) : summary(found[0]);
}

/** The newest first. `/a/b` and `/a-b` share a folder of logs, so each log is asked where it began. */
async function logsOfProject({ cwd, env, denyPaths, home }: Query): Promise<string[]> {
  const { root, project } = checkoutOf(realPathOf(cwd));
  const starts = [root, project].map((folder) => folder.replace(/[^A-Za-z0-9]/g, "-").slice(0, 200));
  const isDenied = denyList(denyPaths, env.HOME, home);
  const own: { path: string; at: number }[] = [];
  for (const path of await claudeCode.findLogs(env)) {
    if (!starts.some((start) => basename(dirname(path)).startsWith(start)) || isDenied(realPathOf(path))) continue;
    const began = await folderOf(path);
    if (began && checkoutOf(realPathOf(began)).project === project) own.push({ path, at: statSync(path).mtimeMs });
  }
  return own.sort((a, b) => b.at - a.at).map(({ path }) => path);
}

async function folderOf(path: string): Promise<string | undefined> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  const records = await firstRecords(path);
  const cwd = records.find((record) => record.cwd)?.cwd;
  if (typeof cwd === "string") return cwd;
  return claudeCode.recognise(records) ? (await openLog(path)).log.header.cwd : undefined;
}

function idOf(path: string): string {
  return basename(path, ".jsonl");
}

async function list(paths: string[]): Promise<string[]> {
  if (paths.length === 0) return ["Claude Code has no session in this project."];
  const rows: string[][] = [];
  for (const path of paths.slice(0, MOST_LISTED)) {
    const title = await titleOf(path).catch((error: unknown) => `[Unreadable: ${messageOf(error)}]`);
    rows.push([idOf(path), ago(statSync(path).mtimeMs), oneLine(title, 100)]);
  }
  const older = paths.length - rows.length;
  return [...columns(rows).split("\n"), ...(older > 0 ? [`[${plural(older, "older session")} not shown.]`] : [])];
}

async function titleOf(path: string): Promise<string> {
  const { log } = await openLog(path);
  if (log.header.title) return log.header.title;
  for await (const event of log.events()) if (event.type === "user.message") return event.text;
  return "";
}

async function lastSteps(path: string, count: number): Promise<string[]> {
  const { log, warnings } = await openLog(path);
  let steps: string[] = [];
  for await (const event of log.events()) steps = [...steps, ...stepsOf(event)].slice(-count);
  return [...steps, ...warnings()];
}

function stepsOf(event: ConversationEvent): string[] {
  if (event.type === "user.message") return [`user: ${oneLine(event.text, 500)}`];
  if (event.type === "tool.finished")
    return [`${event.tool} ${event.ok ? "ok" : "failed"}: ${oneLine(event.text, 200)}`];
  if (event.type !== "assistant.message") return [];
  return event.blocks.flatMap((block) => {
    if (block.type === "tool_call") return `call ${block.name}: ${oneLine(JSON.stringify(block.input), 200)}`;
    return block.type === "text" ? `claude: ${oneLine(block.text, 500)}` : [];
  });
}

async function summary(path: string): Promise<string[]> {
  const { log, tally, warnings } = await openLog(path);
  const said = { first: "", last: "", reply: "" };
  const writes = new Map<string, string>();
  const written = new Set<string>();
  for await (const event of log.events()) {
    if (event.type === "user.message") Object.assign(said, { first: said.first || event.text, last: event.text });
    const file = event.type === "tool.finished" && event.ok && writes.get(event.callId);
    if (file) written.add(file);
    for (const block of event.type === "assistant.message" ? event.blocks : []) {
      if (block.type === "text") said.reply = block.text;
      if (block.type === "tool_call" && WRITING_TOOLS.includes(block.name))
        writes.set(block.id, String(block.input.file_path ?? block.input.notebook_path ?? ""));
    }
  }
  const counted = (counts: Counts): string => [...counts].map(([name, count]) => `${name} ${count}`).join(", ");
  const { input, output, cacheRead, cacheWrite } = tally.tokens;
  const more = written.size > MOST_FILES ? ` and ${written.size - MOST_FILES} more` : "";
  const facts = {
    Session: `${idOf(path)} ${log.header.title ?? ""}`,
    Size: `${plural(tally.prompts, "prompt")}, ${plural(tally.replies, "reply", "replies")}`,
    Models: counted(tally.models),
    Tokens: `${input + cacheRead + cacheWrite} in, ${output} out`,
    Calls: counted(tally.toolCalls),
    Failed: counted(tally.toolFailures),
    Wrote: [...written].slice(0, MOST_FILES).join(", ") + more,
    "First prompt": oneLine(said.first, 500),
    "Last prompt": tally.prompts > 1 ? oneLine(said.last, 500) : "",
    "Last reply": oneLine(said.reply, 1000),
  };
  return [...Object.entries(facts).flatMap(([name, fact]) => (fact ? `${name}: ${fact.trim()}` : [])), ...warnings()];
}
