// What batching saves: the very same calls, sent in three styles. Tokens and cost are modelled.
import { deepStrictEqual, notDeepStrictEqual } from "node:assert";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Hearth } from "../../client/sdk/index.ts";
import type { ToolCall } from "../../protocol/content/content.ts";
import { DEFAULT_SETTINGS } from "../../protocol/settings/settings.ts";
import { PromptCache } from "../support/anthropic-cache.ts";
import { FILES, TASKS } from "./batching-tasks.ts";
import { printTable, type Rig, withRig } from "./rig.ts";

/** Each turns a step into the model's replies. A lone call is never wrapped. */
const STYLES: Record<string, (step: ToolCall[]) => ToolCall[][]> = {
  serial: (step) => step.map((call) => [call]),
  parallel: (step) => [step],
  batch: (step) => [step.length > 1 ? [{ tool: "batch", input: { calls: step } }] : step],
};

function filesIn(folder: string): Record<string, string> {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

async function replay({ model, scratch }: Rig, hearth: Hearth, prompt: string, replies: ToolCall[][]) {
  const cwd = mkdtempSync(join(scratch, "task-"));
  for (const [path, content] of Object.entries(FILES)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content);
  }
  model.cache = new PromptCache();
  for (const reply of [...replies.map((calls) => ({ calls })), { text: "That is done." }])
    model.script({ ...reply, usage: { output: Math.ceil(JSON.stringify(reply).length / 4) } });

  const counts = { requests: 0, approvals: 0, savedUsd: 0 };
  const faults: string[] = [];
  const session = await hearth.createSession({ cwd });
  const { status, reason, usage, cost } = await session.send(prompt, {
    onApproval: () => "allow",
    onEvent(event) {
      if (event.type === "approval.requested") counts.approvals++;
      if (event.type === "tool.finished" && !event.ok) faults.push(event.text);
      if (event.type !== "request.served") return;
      counts.requests++;
      counts.savedUsd += event.savedUsd;
    },
  });
  if (status !== "completed" || faults.length > 0) throw new Error(`${prompt}\n${reason ?? faults.join("\n")}`);
  const input = usage.input + usage.cacheRead + usage.cacheWrite;
  const { requests, approvals, savedUsd } = counts;
  const figures = [requests, approvals, input, usage.output, cost.usd * 100, (cost.usd + savedUsd) * 100];
  return { figures, files: filesIn(cwd) };
}

const cells = (figures: number[]) => figures.map((figure, index) => figure.toFixed(index < 4 ? 0 : 1));

export function main(): Promise<void> {
  return withRig(async (rig) => {
    const hearth = await rig.connect("batching");
    const rows = [["Task", "Style", "Requests", "Approvals", "Tokens in", "Tokens out", "Cents", "Cents, no cache"]];
    const totals: Record<string, number[]> = {};
    try {
      for (const [task, { prompt, steps }] of Object.entries(TASKS)) {
        let expected: Record<string, string> | undefined;
        for (const [style, repliesOf] of Object.entries(STYLES)) {
          const { figures, files } = await replay(rig, hearth, prompt, steps.flatMap(repliesOf));
          expected ??= files;
          deepStrictEqual(files, expected, `${task}: ${style} left other files than serial calls did.`);
          rows.push([task, style, ...cells(figures)]);
          totals[style] = figures.map((figure, index) => figure + (totals[style]?.[index] ?? 0));
        }
        if (steps.flat().some(({ tool }) => tool === "edit_file"))
          notDeepStrictEqual(expected, FILES, `${task} changed nothing.`);
      }
    } finally {
      hearth.close();
    }
    printTable([...rows, ...Object.entries(totals).map(([style, figures]) => ["All", style, ...cells(figures)])]);
    console.log(`Modelled: four bytes a token, Anthropic's cache rules, list prices of ${DEFAULT_SETTINGS.model}.`);
    console.log("The three styles left the same files.");
  });
}
