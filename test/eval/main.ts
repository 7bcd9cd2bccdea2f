// `npm run eval`: real tasks against a live model. See docs/inside/evaluation.md.
import { statSync } from "node:fs";
import { join } from "node:path";
import type { Cost } from "../../protocol/content/cost.ts";
import { dollars } from "../../protocol/content/money.ts";
import { messageOf } from "../../protocol/errors.ts";
import { oneLine } from "../../protocol/text.ts";
import { attempt } from "./attempt.ts";
import { chooseModel } from "./model-choice.ts";
import { type Options, parseOptions, USAGE } from "./options.ts";
import { polyglotTasks } from "./polyglot.ts";
import { openScorecard, type Scorecard, saveScorecard, summaryOf } from "./scorecard.ts";
import { type DaemonSetup, withScratchDaemon } from "./scratch-daemon.ts";
import { sweBenchTasks } from "./swe-bench.ts";
import type { Task } from "./task.ts";

const MOST_ERRORS_IN_A_ROW = 3;

/** Resolves to the exit code. */
export async function main(args: string[]): Promise<number> {
  let options: Options;
  try {
    options = parseOptions(args);
  } catch (error) {
    console.error(`${messageOf(error)}\n${USAGE}`);
    return 2;
  }
  const stop = new AbortController();
  const interruption = new Error("Interrupted. The same command goes on from here.");
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => stop.abort(interruption));
  try {
    return await evaluate(options, stop);
  } catch (error) {
    console.error(messageOf(stop.signal.reason ?? error));
    return stop.signal.reason === interruption ? 130 : 1;
  }
}

async function evaluate(options: Options, stop: AbortController): Promise<number> {
  const { source, out, mirrors, only, seconds, rounds, "task-usd": taskUsd, "total-usd": totalUsd } = options;
  const all = statSync(source).isDirectory() ? polyglotTasks(source) : sweBenchTasks(source, mirrors);
  if (all.length === 0) throw new Error(`${source} has no instances, and no LANGUAGE/exercises/practice folders.`);
  const tasks = all.filter(({ id }) => id.includes(only));
  if (tasks.length === 0) throw new Error(`No task's id contains ${only}. They look like ${all[0].id}.`);

  const chosen = ["provider", "model", "effort"].flatMap((key) => (options[key] ? [[key, options[key]]] : []));
  const model = await chooseModel(Object.fromEntries(chosen), process.env);
  const place = { model, hidden: [source, out, mirrors].filter(Boolean), signal: stop.signal };
  const sandbox = await sandboxWorks(place);
  const card = openScorecard(out, { source, ...model.name, sandbox, seconds, rounds, taskUsd }, all.length);
  saveScorecard(out, card);
  const onSpent = ({ usd, knownUsd }: Cost) => {
    card.spentUsd += knownUsd;
    saveScorecard(out, card);
    if (usd === null)
      stop.abort(
        new Error(`No limit on money can hold: set \`prices\` for ${model.name.model} (docs/guides/cost.md).`),
      );
  };

  console.log(`${model.name.model} at ${model.name.host}, for up to ${dollars(totalUsd)}`);
  let errorsInARow = 0;
  try {
    for (const task of stillToDo(tasks, card)) {
      if (card.spentUsd + taskUsd > totalUsd) {
        console.error(`Another task could take the cost past ${dollars(totalUsd)}. Raise --total-usd to go on.`);
        return 3;
      }
      const row = await withScratchDaemon({ ...place, sandbox }, (daemon) =>
        attempt(task, daemon, card.setup, onSpent),
      );
      stop.signal.throwIfAborted();
      card.tasks = [...card.tasks.filter(({ id }) => id !== row.id), row];
      saveScorecard(out, card);
      const note = row.outcome === "failed" ? row.stopped : row.detail;
      console.log(`${row.id}: ${row.outcome}${note ? `. ${oneLine(note, 300)}` : ""}`);
      errorsInARow = row.outcome === "error" ? errorsInARow + 1 : 0;
      if (errorsInARow === MOST_ERRORS_IN_A_ROW) throw new Error("Error follows error. Mend the cause, and run again.");
    }
  } finally {
    console.log(`${summaryOf(card)} See ${join(out, "scorecard.md")}`);
  }
  const rows = card.tasks.filter(({ id }) => id.includes(only));
  return rows.some(({ outcome }) => outcome === "error") || rows.every(({ outcome }) => outcome === "skipped") ? 1 : 0;
}

/** New tasks go first, so that those which keep failing to start hold up no others. */
function stillToDo(tasks: Task[], card: Scorecard): Task[] {
  const outcomes = new Map(card.tasks.map(({ id, outcome }) => [id, outcome]));
  return [undefined, "skipped", "error"].flatMap((outcome) => tasks.filter(({ id }) => outcomes.get(id) === outcome));
}

async function sandboxWorks(place: Omit<DaemonSetup, "sandbox">): Promise<boolean> {
  const { ok, text } = await withScratchDaemon({ ...place, sandbox: true }, ({ run, scratch }) =>
    run(":", scratch, 30_000),
  );
  place.signal.throwIfAborted();
  if (!ok)
    console.error(`NO SANDBOX: the model's commands will run unasked, with all your rights. Ctrl-C stops.\n${text}`);
  return ok;
}
