import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { HearthError, messageOf, systemCode } from "../../../protocol/errors.ts";
import type { Result, ValidParams } from "../../../protocol/methods/methods.ts";
import { oneLine } from "../../../protocol/text.ts";
import type { Emit } from "./job.ts";
import { formatOf, openLog } from "./open-log.ts";
import { Report } from "./report.ts";

export async function inspect({ path }: { path: string }): Promise<Result<"log/inspect">> {
  const { format, log, tally } = await openLog(path);
  let { title } = log.header;
  for await (const event of log.events()) if (event.type === "user.message") title ??= oneLine(event.text, 80);
  const { sourceId, cwd, version, startedAt, subAgents } = log.header;
  const about = { format, sourceId, title, cwd, version, startedAt, subAgents: subAgents.length };
  return { ...about, bridged: tally.bridged, ...new Report().add(path, tally).content };
}

export async function audit(params: ValidParams<"log/audit">, emit: Emit): Promise<Result<"log/audit">> {
  const failures: Result<"log/audit">["failures"] = [];
  const fail = (path: string, error: unknown): void => void failures.push({ path, error: messageOf(error) });
  const paths = await logsBelow(params.path, fail).catch((error: unknown) => {
    if (!["ENOENT", "ENOTDIR"].includes(systemCode(error) ?? "")) throw error;
    throw new HearthError("NotFound", `There is no folder ${params.path}. For one file, use \`hearth inspect\`.`);
  });
  const report = new Report();
  const formats: Record<string, number> = {};
  let otherFiles = 0;
  for (const [done, path] of paths.entries()) {
    await emit({ progress: { path, done, total: paths.length } });
    try {
      const format = await formatOf(path);
      if (!format || format !== (params.format ?? format)) {
        otherFiles++;
        continue;
      }
      const { log, tally } = await openLog(path);
      for await (const _event of log.events());
      report.add(path, tally);
      formats[format] = (formats[format] ?? 0) + 1;
    } catch (error) {
      fail(path, error);
    }
  }
  return { formats, otherFiles, failures, ...report.content };
}

/** Links to folders are not followed, and a folder that cannot be read does not hide the others. */
async function logsBelow(folder: string, fail: (path: string, error: unknown) => void): Promise<string[]> {
  const found: string[][] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) await logsBelow(path, fail).then(found.push.bind(found), (error) => fail(path, error));
    else if (entry.name.endsWith(".jsonl")) found.push([path]);
  }
  return found.flat().sort();
}
