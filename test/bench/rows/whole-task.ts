// What each agent adds to the time of the model and of the commands, in a whole recorded task.
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "../../../tools/system-shell.ts";
import type { Goal } from "../goal.ts";
import { percentile, printTable, REPLY, type Rig } from "../rig.ts";
import { PROJECTS } from "../tasks/projects.ts";
import { layOut, readTask } from "../tasks/replay.ts";
import { AGENTS, type Agent } from "../whole-task/agents.ts";
import { FIRST_TOKEN_MS, PacedModel, TOKENS_A_SECOND } from "../whole-task/paced-model.ts";
import { lengthOf, now, uncovered } from "../whole-task/spans.ts";
import { stepsOf, tokensOf } from "../whole-task/steps.ts";
import { timedNpm } from "../whole-task/timed-npm.ts";
import type { Figures, Plan } from "./figures.ts";

export const TASK = "express";
/** Words of the test runner's, which show that a run's output reached the model. */
const TEST_OUTPUT = /\d+ (passing|failing)|node_modules|\.js:\d+/;

const COLUMNS = {
  whole: "Whole task, ms",
  model: "Model",
  commands: "Test runs",
  added: "Added",
  start: "at the start",
  between: "in between",
  end: "at the end",
};

interface Stage {
  rig: Rig;
  model: PacedModel;
  npm: ReturnType<typeof timedNpm>;
  bin: string;
}

export function wholeTaskGoals({ added, between }: Figures): Goal[] {
  return [
    ["Time added to a whole task, to the best peer's", added, 0.5],
    ["The same without any agent's start and exit", between, 0.5],
  ];
}

export async function measureWholeTask(rig: Rig, { withPeers, taskPasses }: Plan): Promise<Figures> {
  const bin = join(rig.scratch, "bin");
  const stage = { rig, model: await PacedModel.start(), npm: timedNpm(bin), bin };
  const names = withPeers ? Object.keys(AGENTS) : ["hearth"];
  const runs: Figures[][] = names.map(() => []);
  try {
    for (const name of names) await warmUp(stage, AGENTS[name]);
    for (let pass = 0; pass < taskPasses; pass++)
      for (const [index, name] of names.entries()) runs[index].push(await play(stage, name));
  } finally {
    stage.model.close();
  }
  const median = (own: Figures[], key: string) =>
    percentile(
      own.map((run) => run[key]),
      0.5,
    );
  console.log(
    `${PROJECTS[TASK].credit}. The model takes ${FIRST_TOKEN_MS} ms to its first token and writes ${TOKENS_A_SECOND} a second.`,
  );
  printTable([
    [`Median of ${taskPasses}`, ...Object.values(COLUMNS), "Added, %"],
    ...runs.map((own, index) => [names[index], ...[...Object.keys(COLUMNS), "share"].map((key) => median(own, key))]),
  ]);
  if (!withPeers) return {};
  const [hearth, ...peers] = runs;
  const ratio = (key: string) => median(hearth, key) / Math.min(...peers.map((own) => median(own, key)));
  return { added: ratio("added"), between: ratio("between") };
}

function run({ rig, model, bin }: Stage, agent: Agent, prompt: string, answer: string, cwd: string): Promise<number> {
  const { command, env } = agent.launch(rig, model.url);
  const PATH = `${bin}:${env.PATH}`;
  // Codex runs commands in a login shell, whose PATH the system's profile sets anew.
  writeFileSync(join(env.HOME, ".profile"), `PATH=${quote(PATH)}\n`);
  return rig.time([...command, prompt], { ...env, PATH, PWD: cwd, SHELL: "/bin/bash" }, answer, cwd);
}

/** One reply in another folder, so that no agent is timed while it makes its databases and caches. */
async function warmUp(stage: Stage, agent: Agent): Promise<void> {
  stage.model.respond = () => ({ text: REPLY, tokens: [tokensOf(REPLY)] });
  await run(stage, agent, "Say hello.", REPLY, stage.rig.project);
}

/** Plays the task in a fresh copy of its project, and fails unless the agent did every step. */
async function play(stage: Stage, name: string): Promise<Figures> {
  const { rig, model, npm } = stage;
  const task = readTask(TASK);
  const cwd = mkdtempSync(join(rig.scratch, "task-"));
  layOut(task, cwd);
  const { rounds, edited } = stepsOf(task, cwd);
  const check = (isSo: boolean, fault: string) => {
    if (!isSo) throw new Error(`${name} did not do the task: ${fault}`);
  };
  let asked = 0;
  let seen = 0;
  model.spans = [];
  model.respond = ({ results }) => {
    const wait = AGENTS[name].waitFor?.(results.at(-1)?.text ?? "");
    if (wait) return { calls: [wait], tokens: [tokensOf(JSON.stringify(wait))] };
    const shown = results
      .slice(seen)
      .map(({ text }) => text)
      .join("\n");
    seen = results.length;
    for (const { tool, evidence = "" } of rounds[asked - 1] ?? []) {
      const isShown = tool === "bash" ? TEST_OUTPUT.test(shown) : shown.includes(evidence);
      check(isShown, `in round ${asked}, ${tool} gave: ${shown.slice(0, 1000)}`);
    }
    const steps = rounds[asked++];
    if (!steps) return { text: task.answer, tokens: [tokensOf(task.answer)] };
    return { calls: steps.map((step) => AGENTS[name].translate(step, cwd)), tokens: steps.map(({ tokens }) => tokens) };
  };
  npm.takeRuns();
  const ms = await run(stage, AGENTS[name], task.prompt, task.answer, cwd).catch((error) => {
    throw model.failure ?? error;
  });
  const to = now();
  const from = to - ms;

  const tests = npm.takeRuns();
  const wanted = rounds.flat().filter(({ tool }) => tool === "bash").length;
  check(asked === rounds.length + 1, `it sent ${asked} requests`);
  check(tests.length === wanted, `it ran the tests ${tests.length} times of ${wanted}`);
  check(tests.findIndex(({ code }) => code === 0) === wanted - 1, "the tests must pass in the last run alone");
  for (const [path, text] of edited) check(readFileSync(join(cwd, path), "utf8") === text, `${path} is not as edited`);

  const added = uncovered({ from, to }, [...model.spans, ...tests]);
  const [start, end] = [model.spans[0].from - from, to - model.spans.at(-1).to];
  const parts = { added, start, between: added - start - end, end, share: (100 * added) / ms };
  return { whole: ms, model: lengthOf(model.spans), commands: lengthOf(tests), ...parts };
}
