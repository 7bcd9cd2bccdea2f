// scorecard.json is the record that a run resumes from. The other files are derived from it.
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { Usage } from "../../protocol/content/content.ts";
import { dollars } from "../../protocol/content/money.ts";
import { oneLine } from "../../protocol/text.ts";
import { OUTCOMES, parseJson, readText } from "./task.ts";

/** Results may share a scorecard only if all of this is the same. */
const Setup = z.object({
  source: z.string(),
  provider: z.string(),
  model: z.string(),
  effort: z.string(),
  host: z.string(),
  sandbox: z.boolean(),
  seconds: z.number(),
  rounds: z.int(),
  taskUsd: z.number(),
});
export type Setup = z.infer<typeof Setup>;

const Row = z
  .object({
    id: z.string(),
    outcome: z.enum(OUTCOMES),
    detail: z.string(),
    stopped: z.string(),
    patch: z.string(),
    usd: z.number(),
    usage: Usage,
    rounds: z.int(),
    seconds: z.number(),
    peakMiB: z.number(),
    cpuSeconds: z.number(),
  })
  .partial()
  .required({ id: true, outcome: true });
export type Row = z.infer<typeof Row>;

const Scorecard = z.object({
  setup: Setup,
  /** How many the source holds, run or not. */
  taskCount: z.int(),
  /** With attempts that were interrupted or tried again. */
  spentUsd: z.number(),
  tasks: z.array(Row),
});
export type Scorecard = z.infer<typeof Scorecard>;

export function openScorecard(folder: string, setup: Setup, taskCount: number): Scorecard {
  const path = join(folder, "scorecard.json");
  if (!existsSync(path)) return { setup, taskCount, spentUsd: 0, tasks: [] };
  const card = parseJson(Scorecard, readText(path), path);
  const changes = Object.entries(card.setup).filter(([key, value]) => value !== setup[key]);
  if (changes.length === 0) return { ...card, taskCount };
  const before = changes.map(([key, value]) => `${key} ${value}`).join(", ");
  throw new Error(`${path} was made with ${before}. Use the same again, or another --out.`);
}

export function saveScorecard(folder: string, card: Scorecard): void {
  const write = (name: string, text: string) => {
    writeFileSync(join(folder, `${name}.new`), text, { flush: true });
    renameSync(join(folder, `${name}.new`), join(folder, name));
  };
  mkdirSync(folder, { recursive: true });
  write("scorecard.json", `${JSON.stringify(card, null, 2)}\n`);
  write("scorecard.md", markdownOf(card));
  const predictions = card.tasks
    .filter(({ patch }) => patch !== undefined)
    .map(({ id, patch }) => ({
      instance_id: id,
      model_name_or_path: `hearth-${card.setup.model}`,
      model_patch: patch,
    }));
  if (predictions.length > 0)
    write("predictions.jsonl", predictions.map((each) => `${JSON.stringify(each)}\n`).join(""));
}

export function summaryOf({ tasks, taskCount, spentUsd }: Scorecard): string {
  const counts = OUTCOMES.map((outcome) => [tasks.filter((row) => row.outcome === outcome).length, outcome] as const);
  const parts = [...counts, [taskCount - tasks.length, "not run"] as const].filter(([count]) => count > 0);
  return `Of ${taskCount}: ${parts.map((part) => part.join(" ")).join(", ")}. Spent ${dollars(spentUsd)}.`;
}

function markdownOf(card: Scorecard): string {
  const { source, provider, model, effort, host, sandbox, seconds, rounds, taskUsd } = card.setup;
  const cell = (text = "") => oneLine(text, 200).replace(/[\\|<[`]/g, "\\$&");
  const rows = card.tasks.map((row) => [
    cell(row.id),
    row.outcome,
    row.usd === undefined ? "" : dollars(row.usd),
    row.rounds,
    row.seconds?.toFixed(1),
    row.peakMiB?.toFixed(0),
    row.cpuSeconds?.toFixed(2),
    cell(row.stopped ?? (row.outcome === "failed" ? "" : row.detail)),
  ]);
  const titles = ["Task", "Outcome", "Cost", "Rounds", "Seconds", "Daemon's peak MiB", "Daemon's CPU seconds", "Note"];
  return `# ${model} at ${host}

${summaryOf(card)}

- Tasks: ${source}
- Provider: ${provider}, with effort ${effort}
- Limits for each task: ${seconds} seconds, ${rounds} rounds, ${dollars(taskUsd)}
- Sandbox: ${sandbox ? "on" : "**none**, so commands could reach the answers and the network"}

${[titles, titles.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n")}
`;
}
