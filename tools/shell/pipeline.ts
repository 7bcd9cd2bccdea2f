import { oneLine } from "../../protocol/text.ts";
import type { Shell } from "../system-shell.ts";
import type { ToolOutput } from "../tool.ts";

/** Where bash writes reports: out of the way of the descriptors that commands open. */
export const REPORT_FD = 197;
/** Keeps the exit code, and stays out of a trace. */
const PROBE =
  `{ _hearth_codes="$? \${PIPESTATUS[*]}"; set +x; ` +
  `command printf 'stages %s\\0\\0' "$_hearth_codes" >&${REPORT_FD}; } 2>/dev/null; (exit "\${_hearth_codes%% *}")`;

const HERE_DOCUMENT = /(?<!<)<<(?!<)-?\s*['"\\]?([^\s'"|;&<>)]+)/g;
const TOKEN = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<=^|\s)#[^\n]*|\|\||\|&?\s*|&&|[<>]&|&>|./gs;
const LONGEST_COMMAND = 100_000;
const BROKEN_PIPE = 141;
/** For these, exit code 1 is an answer: no match, or a difference. */
const ANSWERS_WITH_1 = /^(?:\w+=\S* )*(?:\S*\/)?(?:[efz]?grep|rg|ag|pgrep|diff|cmp|which|git (?:grep|diff))\b/;
const SEARCHES_BY_XARGS = /^xargs\b.*\b(?:grep|rg)\b/;
const STOPS_READING = /^(?:head\b|grep\b.* -\w*[qm])/;

/** The command, made to report the exit codes of its stages if it ends in a pipeline. */
export function withProbe(command: string, shell: Shell): string {
  return shell.name === "bash" && lastStages(command).length > 1 ? `${command}\n${PROBE}` : command;
}

/** Adds to a success the stage whose failure the pipeline has hidden. `report` is what the probe wrote. */
export function withFailedStage(output: ToolOutput, command: string, report: string): ToolOutput {
  const codes = /(?:^|\0\0)stages \d+ ([\d ]+)\0/.exec(report)?.[1]?.split(" ").map(Number);
  if (!codes || output.details?.ending !== "exited") return output;
  const stages = lastStages(command);
  if (stages.length !== codes.length) return output;
  const at = stages.slice(0, -1).findIndex((stage, index) => isFailure(stage, codes[index] ?? 0));
  if (at === -1) return output;

  const failedStage = { command: oneLine(stages[at] ?? "", 100), exitCode: codes[at] ?? 0 };
  const mayBeCutOff = stages.slice(at + 1).some((stage) => STOPS_READING.test(stage));
  const told = `\`${failedStage.command}\` ended with exit code ${failedStage.exitCode}`;
  return {
    ...output,
    text: `${output.text}\n[In the pipeline, ${told}${mayBeCutOff ? ", perhaps as its reader stopped early" : ""}.]`,
    outcome: `${output.outcome}, but ${told}`,
    ok: output.ok && mayBeCutOff,
    details: { ...output.details, failedStage },
  };
}

function isFailure(stage: string, code: number): boolean {
  if (code === 0 || code === BROKEN_PIPE) return false;
  return !(code === 1 && ANSWERS_WITH_1.test(stage)) && !(code === 123 && SEARCHES_BY_XARGS.test(stage));
}

/** The stages of the pipeline that ends a command. None where a line added to the command might be taken as part of it. */
function lastStages(command: string): string[] {
  if (!command.includes("|") || command.length > LONGEST_COMMAND || /\\\s*$/.test(command)) return [];
  let start = 0;
  for (const { 1: word, index } of command.matchAll(HERE_DOCUMENT)) {
    if (index < start) continue;
    const end = command.indexOf(`\n${word}\n`, index);
    if (end === -1) return [];
    start = command.indexOf("\n", end + 1);
  }
  let stages = [""];
  let depth = 0;
  for (const [token] of command.slice(start).trimEnd().replace(/;$/, "").matchAll(TOKEN)) {
    if (token === "(" || token === "{") depth++;
    if (token === ")" || token === "}") depth--;
    if (depth === 0 && /^(?:[;&\n]|&&|\|\|)$/.test(token)) stages = [""];
    else if (depth === 0 && token.startsWith("|")) stages.push("");
    else if (!/^#./.test(token)) stages[stages.length - 1] += token;
  }
  const trimmed = stages.map((stage) => stage.trim());
  return depth === 0 && !trimmed.includes("") ? trimmed : [];
}
