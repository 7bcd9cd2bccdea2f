import { statSync } from "node:fs";
import { HearthError, messageOf, systemCode } from "../../../protocol/errors.ts";
import type { LogFormat } from "../../../protocol/methods/logs.ts";
import { plural } from "../../../protocol/text.ts";
import { type Format, newTally, type Tally } from "../common/conversation.ts";
import type { Log } from "../common/log.ts";
import { firstRecords } from "../common/log-lines.ts";
import { FOREIGN_FORMATS } from "./formats.ts";
import { isNative, readNative } from "./native.ts";

const LINES_NAMED = 10;

export interface OpenLog {
  format: LogFormat;
  log: Log;
  tally: Tally;
  /** What was lost, once the events have been read. */
  warnings(): string[];
}

/** Judges by the content alone. */
export async function formatOf(path: string): Promise<LogFormat | undefined> {
  try {
    if (!statSync(path).isFile()) throw new HearthError("InvalidParams", `${path} is not a file.`);
    const records = await firstRecords(path);
    if (isNative(records)) return "hearth";
    return (["codex", "claude-code"] as const).find((name) => FOREIGN_FORMATS[name].recognise(records));
  } catch (error) {
    if (systemCode(error) === "ENOENT") throw new HearthError("NotFound", `There is no file ${path}.`);
    throw error;
  }
}

export async function openLog(path: string): Promise<OpenLog> {
  const format = await formatOf(path);
  if (!format) {
    throw new HearthError(
      "InvalidParams",
      `${path} is not a session log of Claude Code, Codex or Hearth. Give the .jsonl file that one of them wrote.`,
    );
  }
  const tally = newTally();
  const tallies = new Map([[path, tally]]);
  const failures: string[] = [];

  async function readForeign(foreign: Format, file: string, tally: Tally): Promise<Log> {
    const { header, events } = await foreign.read(file, tally);
    async function* subAgents(): AsyncGenerator<Log> {
      for (const { sourceId, path } of header.subAgents) {
        if (tallies.has(path)) continue;
        const own = newTally();
        tallies.set(path, own);
        const child = await readForeign(foreign, path, own).catch((error: unknown) => {
          failures.push(`A sub-agent's log was left out: ${messageOf(error)}`);
        });
        if (child) yield { ...child, header: { ...child.header, sourceId } };
      }
    }
    return { header, events, subAgents, prefix: () => undefined };
  }

  const log = await (format === "hearth" ? readNative(path, tally) : readForeign(FOREIGN_FORMATS[format], path, tally));
  return { format, log, tally, warnings: () => [...[...tallies].flatMap(lossesOf), ...failures] };
}

function lossesOf([path, { unreadable, unreadableCount, bridged, abandoned }]: [string, Tally]): string[] {
  const listed = (lines: number[]): string =>
    lines.slice(0, LINES_NAMED).join(", ") + (lines.length > LINES_NAMED ? ", …" : "");
  const skipped = listed(unreadable.map(({ line }) => line));
  return [
    ...(unreadableCount ? [`Skipped ${plural(unreadableCount, "unreadable line")} of ${path}: ${skipped}.`] : []),
    ...(bridged.length
      ? [`Joined lines of ${path} whose parent is absent to the one before: ${listed(bridged)}.`]
      : []),
    ...(abandoned.length
      ? [
          `Left out ${plural(abandoned.length, "line")} of ${path}, not on the branch written last: ${listed(abandoned)}.`,
        ]
      : []),
  ];
}
