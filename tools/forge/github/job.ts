// A job of Actions is a check run with the same id. Other check runs have no log, only a summary and annotations.
import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import { text, time } from "../api/fields.ts";
import type { Job } from "../api/forge.ts";
import { nothingIf } from "../api/forge-error.ts";
import type { Client } from "./client.ts";
import { progress, stateOf } from "./progress.ts";

const step = z.object({
  name: z.string(),
  status: text,
  conclusion: text,
  started_at: time.nullish(),
  completed_at: time.nullish(),
});
const actionsJob = progress.extend({ steps: z.array(step).nullish() });
const checkRun = progress.extend({ output: z.object({ title: text, summary: text, text }) });
const annotation = z
  .object({ path: text, start_line: z.number(), annotation_level: text, message: text })
  .transform((each) => `${each.path}:${each.start_line}: ${each.annotation_level}: ${each.message}`);

type Step = z.infer<typeof step>;

export async function jobOf(client: Client, id: string): Promise<Job> {
  const annotations = (): Promise<string[]> => client.list("GET check-runs/{id}/annotations", { id }, annotation);
  const job = await client.call("GET actions/jobs/{id}", { id }, actionsJob).catch(nothingIf("notFound"));
  if (!job) {
    const { output, ...run } = await client.call("GET check-runs/{id}", { id }, checkRun);
    const log = [output.title, output.summary, output.text, ...(await annotations())].filter(Boolean).join("\n");
    const note = "This check ran outside GitHub Actions, so GitHub has only its summary and annotations.";
    return { name: run.name, state: stateOf(run), url: run.html_url, log, note };
  }

  const stepIn = (state: string): Step | undefined => job.steps?.find((each) => stateOf(each) === state);
  // A job that runs out of time has its step cancelled.
  const failed = stepIn("failed") ?? stepIn("cancelled");
  const about = { name: job.name, state: stateOf(job), url: job.html_url, step: failed?.name };
  if (job.status !== "completed") return { ...about, log: "", note: "GitHub gives a job's log once it has ended." };
  const { apiURL, fetch } = client.connection;
  const answer = await fetch(`${apiURL}${client.root}/actions/jobs/${job.id}/logs`).catch(nothingIf("notFound"));
  if (answer) return { ...about, log: linesOfStep(await answer.text(), failed) };
  const note = "GitHub has no log of this job: it has expired, or the job never started.";
  return { ...about, log: (await annotations()).join("\n"), note };
}

/**
 * A log does not name its steps, and a step's times are only to the second. So the log is split where a command
 * starts, and the parts that have an error within the step's time are kept.
 */
function linesOfStep(log: string, failed?: Step): string {
  let [at, part] = [0, 0];
  const lines = log.split(/\r?\n/).map((raw) => {
    const [, stamp, rest = raw] = /^\uFEFF?(\d{4}-\d\d-\d\dT[\d:.]+Z) ?(.*)$/s.exec(raw) ?? [];
    if (stamp) at = Date.parse(stamp);
    if (/^(##\[group\]Run |Post job cleanup\.|Cleaning up orphan processes)/.test(rest)) part++;
    return { at, part, text: stripVTControlCharacters(rest) };
  });
  const [from, until] = [failed?.started_at ?? 0, (failed?.completed_at ?? Infinity) + 1000];
  const during = lines.filter((line) => line.at >= from && line.at < until);
  const parts = new Set(during.filter((line) => line.text.startsWith("##[error]")).map((line) => line.part));
  const narrowed = parts.size > 0 ? lines.filter((line) => parts.has(line.part)) : during;
  return (failed && narrowed.length > 0 ? narrowed : lines)
    .filter((line) => line.text !== "##[endgroup]")
    .map((line) => line.text.replace(/^##\[(group|command)\]/, "").replace(/^##\[(error|warning|notice)\]/, "$1: "))
    .join("\n")
    .trimEnd();
}
