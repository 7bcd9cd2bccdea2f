// Mixed work for a long time, to see whether anything piles up, and how late a stream gets beside a cold map. Linux only.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { type Goal, printGoals } from "./goal.ts";
import { commitAll, writeSources } from "./repository.ts";
import {
  inRig,
  memoryOf,
  percentile,
  positive,
  printMachine,
  printTable,
  processTree,
  REPLY,
  type Rig,
} from "./rig.ts";

const HOME = "soak";
const FOLDERS = 300;
const WORKERS = 4;
const BIG_REPOSITORY = 3000;
const DELTA_EVERY_MS = 10;
const RESET_PEAK = "5";

interface Sample {
  minute: number;
  turns: number;
  rss: number;
  peak: number;
  handles: number;
  children: number;
  delays: number[];
}

const CALLS = [
  { tool: "read_file", input: { path: "a.ts" } },
  { tool: "append", input: { path: "a.ts", content: "// more\n" } },
  { tool: "grep", input: { pattern: "export" } },
  { tool: "bash", input: { command: "echo done" } },
];

export async function main(args: string[]): Promise<void> {
  const options = { minutes: { type: "string", default: "20" }, samples: { type: "string", default: "10" } } as const;
  const { values } = parseArgs({ args, options });
  const plan = { minutes: positive("minutes", values.minutes), samples: positive("samples", values.samples) };
  printMachine();
  const samples = await inRig((rig) => soak(rig, plan));
  printGoals(soakGoals(samples).map((goal) => ({ goal, advice: "It takes three samples or more." })));
}

/** A sample is a cold map beside a stream, and then turns. Its share of the minutes is spent on the turns. */
export async function soak(rig: Rig, plan: { minutes: number; samples: number }): Promise<Sample[]> {
  const hearth = await rig.connect(HOME);
  const { pid } = hearth.info;
  const big = join(rig.scratch, "big");
  const stream = streamer(rig);
  const samples: Sample[] = [];
  const counter = { turns: 0 };
  const start = Date.now();
  for (let edition = 1; edition <= plan.samples; edition++) {
    writeSources(big, BIG_REPOSITORY, { functions: 30, edition });
    const delays = await stream(hearth, big);
    const until = Date.now() + (plan.minutes * 60_000) / plan.samples;
    await Promise.all(Array.from({ length: WORKERS }, () => work(rig, until, counter)));
    const sample = {
      minute: (Date.now() - start) / 60_000,
      turns: counter.turns,
      rss: memoryOf(pid).rss,
      peak: takePeak(pid),
      handles: readdirSync(`/proc/${pid}/fd`).length,
      children: processTree(pid).length - 1,
      delays,
    };
    samples.push(sample);
    console.error(`Soak: sample ${edition} of ${plan.samples}, with a peak of ${sample.peak.toFixed(0)} MiB`);
  }
  hearth.close();
  printSamples(samples);
  return samples;
}

/** Without samples, these are the goals unmeasured. The first sample is a warm-up, and no trend starts from it. */
export function soakGoals(samples: Sample[] = []): Goal[] {
  const half = Math.floor((samples.length - 1) / 2);
  const trend = (figure: (part: Sample[]) => number) =>
    half > 0 ? figure(samples.slice(-half)) / figure(samples.slice(1, 1 + half)) : Number.NaN;
  const whole = (figure: (part: Sample[]) => number) => (samples.length > 0 ? figure(samples) : Number.NaN);
  const peak = (part: Sample[]) => Math.max(...part.map((sample) => sample.peak));
  const p99 = (part: Sample[]) =>
    percentile(
      part.flatMap(({ delays }) => delays),
      0.99,
    );
  return [
    ["Soak: RSS at its peak, MiB", whole(peak), 150],
    ["Soak: the late peak to the early one", trend(peak), 1.1],
    ["Soak: delay of a delta at p99, ms", whole(p99), 50],
    ["Soak: the late delay to the early one", trend(p99), 1.5],
  ];
}

/** The highest RSS since the last call, in MiB. The kernel keeps it, so no peak falls between two looks. */
function takePeak(pid: number): number {
  const [, kilobytes] = /^VmHWM:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"));
  writeFileSync(`/proc/${pid}/clear_refs`, RESET_PEAK);
  return Number(kilobytes) / 1024;
}

function printSamples(samples: Sample[]): void {
  printTable([
    ["Minute", "Turns", "RSS, MiB", "Peak", "Handles", "Children", "Deltas", "Delay at p50, ms", "At p99", "At worst"],
    ...samples.map(({ minute, turns, rss, peak, handles, children, delays }) => [
      minute,
      String(turns),
      rss,
      peak,
      ...[handles, children, delays.length].map(String),
      ...[0.5, 0.99, 1].map((share) => percentile(delays, share)),
    ]),
  ]);
}

/** Each turn has a new client and a new session, in one of many folders. */
async function work(rig: Rig, until: number, counter: { turns: number }): Promise<void> {
  while (Date.now() < until) {
    const turn = counter.turns++;
    const cwd = join(rig.scratch, "folders", String(turn % FOLDERS));
    if (turn < FOLDERS) {
      mkdirSync(cwd, { recursive: true });
      writeFileSync(join(cwd, "a.ts"), "export const a = 1;\n");
      commitAll(cwd);
    }
    const hearth = await rig.connect(HOME);
    const { status, reason } = await (await hearth.createSession({ cwd, settings: { autoApprove: true } })).send(
      "soak-work",
    );
    if (status !== "completed") throw new Error(`A turn ${status}: ${reason}`);
    hearth.close();
    await sleep(250);
  }
}

/** Returns a function that gives the delay of each delta that streamed while another client mapped a repository. */
function streamer(rig: Rig) {
  const sentAt = [];
  rig.model.respond(({ userTexts: [prompt], results }) => {
    const failed = results.find(({ ok }) => !ok);
    if (failed) throw new Error(failed.text);
    if (prompt === "soak-stream") {
      return { text: Array(20_000).fill("."), pauseMs: DELTA_EVERY_MS, onDelta: () => sentAt.push(performance.now()) };
    }
    return results.length < CALLS.length ? { calls: [CALLS[results.length]] } : REPLY;
  });
  return async (hearth, cwd: string): Promise<number[]> => {
    const delays = [];
    const over = new AbortController();
    sentAt.length = 0;
    const streaming = (await hearth.createSession({ cwd: rig.project })).send("soak-stream", {
      signal: over.signal,
      onDelta: ({ offset }) => delays.push(performance.now() - sentAt[offset]),
    });
    // A model's map stops parsing when its budget is full. This one has room for all.
    const mapper = await rig.connect(HOME);
    const { results } = await mapper.call("tools/run", {
      cwd,
      calls: [{ tool: "map", input: { path: "." } }],
      budget: 8_000_000,
    });
    mapper.close();
    over.abort();
    await streaming;
    if (!results[0].ok) throw new Error(results[0].text);
    return delays;
  };
}
