// What recorded tasks on open-source projects cost in input tokens, on this build and on another. Tokens are modelled.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { builtCheckout, printTable, ROOT, withRig } from "./rig.ts";
import { fetchProject, fetchPython, PROJECTS } from "./tasks/projects.ts";
import { readTask, replay } from "./tasks/replay.ts";

/** Anthropic's prices for its five-minute cache, as shares of the price of a plain input token. */
const CACHE_READ = 0.1;
const CACHE_WRITE = 1.25;
const GOAL = 0.5;

interface Figures {
  requests: number;
  sent: number;
  weighted: number;
  needed: number;
  inView: number;
}

function sum(all: Figures[]): Figures {
  const of = (key: keyof Figures) => all.reduce((total, figures) => total + figures[key], 0);
  return {
    requests: of("requests"),
    sent: of("sent"),
    weighted: of("weighted"),
    needed: of("needed"),
    inView: of("inView"),
  };
}

/** One row, from the figures of each build. The ratios are those of the last build to the first. */
function row(name: string, builds: Figures[]): string[] {
  const each = (cell: (figures: Figures) => string | number) => builds.map(cell).join(" / ");
  const ratio = (key: keyof Figures) => (builds.length > 1 ? (builds[1][key] / builds[0][key]).toFixed(2) : "");
  return [
    name,
    each(({ requests }) => requests),
    each(({ sent }) => sent),
    ratio("sent"),
    each(({ weighted }) => Math.round(weighted)),
    ratio("weighted"),
    each(({ inView, needed }) => `${inView} of ${needed}`),
  ];
}

export async function main(args: string[]): Promise<void> {
  const options = { against: { type: "string" }, save: { type: "string" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const names = positionals.length > 0 ? positionals : Object.keys(PROJECTS);
  const unknown = names.find((name) => !Object.hasOwn(PROJECTS, name));
  if (unknown) throw new Error(`There is no task ${unknown}. The tasks are: ${Object.keys(PROJECTS).join(", ")}.`);
  const builds = Object.entries({ ...(values.against && { other: builtCheckout(values.against) }), this: ROOT });
  if (values.save) mkdirSync(values.save, { recursive: true });
  fetchPython();
  for (const name of names) fetchProject(name);

  await withRig(async (rig) => {
    const measured: Figures[][] = [];
    for (const name of names) {
      const task = readTask(name);
      const needed = task.rounds.flatMap(({ needs = [] }) => needs).length;
      const figures: Figures[] = [];
      for (const [label, build] of builds) {
        console.log(`${PROJECTS[name].credit}, on ${label === "this" ? "this" : "the other"} build`);
        const { usage, requests, hidden } = await replay(rig, build, task);
        for (const failure of hidden) console.log(`  Not in view before ${failure}`);
        if (hidden.length > 0 && label === "this") process.exitCode = 1;
        if (values.save)
          writeFileSync(join(values.save, `${name}-${label}.json`), JSON.stringify(requests.map(({ body }) => body)));
        figures.push({
          requests: requests.length,
          sent: usage.input + usage.cacheRead + usage.cacheWrite,
          weighted: usage.input + usage.cacheRead * CACHE_READ + usage.cacheWrite * CACHE_WRITE,
          needed,
          inView: needed - hidden.length,
        });
      }
      measured.push(figures);
    }
    const totals = builds.map((_, index) => sum(measured.map((figures) => figures[index])));
    console.log();
    printTable([
      [
        builds.map(([label]) => label).join(" / "),
        "Requests",
        "Tokens sent",
        "Ratio",
        "Cache counted",
        "Ratio",
        "Failures in view",
      ],
      ...names.map((name, index) => row(name, measured[index])),
      row("All", totals),
    ]);
    console.log(
      `Model-recorded tasks. Modelled: four bytes a token; cache reads x ${CACHE_READ}, writes x ${CACHE_WRITE}.`,
    );
    console.log("Every replay ended with a green suite.");
    if (values.against)
      console.log(
        `The goal of ${GOAL}, cache counted, is ${totals[1].weighted <= totals[0].weighted * GOAL ? "met" : "missed"}.`,
      );
  });
}
