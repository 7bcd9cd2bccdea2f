// What every benchmark suite needs: a scratch world, an instant model, and ways to measure and print.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { columns } from "../../protocol/text.ts";
import { ScriptedModel } from "../support/model.ts";

declare const HEARTH_ROOT: string;

export const ROOT = HEARTH_ROOT;
export const CLI = join(ROOT, "dist", "hearth.cjs");
const NOTES = "A line of notes that is here to be read, and to take up room.\n".repeat(33);
export const REPLY = "The bench says hello.";

/** Each agent's own way to read a file. */
function readCall(tools: string[], cwd: string, file: string) {
  if (tools.includes("read_file")) return { tool: "read_file", input: { path: file } };
  if (tools.includes("read")) return { tool: "read", input: { path: join(cwd, file) } };
  return { tool: "exec_command", input: { cmd: `cat ${file}` } };
}

export class Rig {
  readonly scratch = realpathSync(mkdtempSync(join(tmpdir(), "hearth-bench-")));
  /** A git repository with a 2 KB file for each round. */
  readonly project = join(this.scratch, "project");
  /** How many requests the model is holding unanswered. */
  held = 0;
  readonly #homes = new Set<string>();

  static async start(): Promise<Rig> {
    return new Rig(await ScriptedModel.start({ bare: true }));
  }

  /** The prompt `bench-rounds=N` makes the model read N files, and `bench-hold` gets no answer. */
  constructor(readonly model: ScriptedModel) {
    mkdirSync(this.project);
    execFileSync("git", ["init", "--quiet"], { cwd: this.project });
    model.respond(({ userTexts, results, tools, closed }) => {
      const [, hold, rounds = 0] =
        /bench-(?:(hold)|rounds=(\d+))/.exec(userTexts.findLast((text) => text.includes("bench-")) ?? "") ?? [];
      if (hold) {
        this.held++;
        void closed.then(() => this.held--);
        return { hold: closed };
      }
      if (results.slice(-1).some(({ text }) => !text.includes("A line of notes")))
        throw new Error(`A read failed: ${results.at(-1).text}`);
      if (results.length >= Number(rounds)) return REPLY;
      // Reading one file over and over would be stopped as a loop.
      const file = `notes-${results.length}.txt`;
      if (!existsSync(join(this.project, file))) writeFileSync(join(this.project, file), NOTES);
      return { calls: [readCall(tools, this.project, file)] };
    });
  }

  /** A clean environment with a home of its own. */
  env(name: string, more: Record<string, string> = {}): Record<string, string> {
    const home = join(this.scratch, name);
    mkdirSync(join(home, "tmp"), { recursive: true });
    this.#homes.add(name);
    return {
      PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
      HOME: home,
      TMPDIR: join(home, "tmp"),
      HEARTH_HOME: join(home, "hearth"),
      ANTHROPIC_API_KEY: "dummy",
      ANTHROPIC_BASE_URL: this.model.url,
      ...more,
    };
  }

  /** Runs a program to its end, and returns how long that took. It must succeed, and print `expected`. */
  async time(
    [program, ...args]: string[],
    env: Record<string, string>,
    expected = "",
    cwd = this.project,
  ): Promise<number> {
    const start = performance.now();
    const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
    const [code] = await once(child, "close");
    const ms = performance.now() - start;
    if (code !== 0 || !output.includes(expected)) {
      throw new Error(`${program} ${args.join(" ")} exited ${code}:\n${output}\n${this.model.refusals.join("\n")}`);
    }
    return ms;
  }

  /** Connects through the built library to the daemon of that home. */
  async connect(home: string) {
    const { connect } = await import(pathToFileURL(join(ROOT, "dist", "sdk.js")).href);
    return connect({ name: "bench", env: this.env(home), reconnect: false });
  }

  async stopDaemon(home: string): Promise<void> {
    await this.time([process.execPath, CLI, "daemon", "stop", "--now"], this.env(home));
  }

  async close(): Promise<void> {
    for (const home of this.#homes) if (existsSync(join(this.scratch, home, "hearth"))) await this.stopDaemon(home);
    await this.model.close();
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}

export function printMachine(): void {
  const [load] = loadavg();
  console.log(
    `${cpus().length} x ${cpus()[0].model}; ${process.platform}; Node ${process.version}; load ${load.toFixed(1)}\n`,
  );
}

export async function inRig<Result>(work: (rig: Rig) => Promise<Result>): Promise<Result> {
  const rig = await Rig.start();
  try {
    return await work(rig);
  } finally {
    await rig.close();
  }
}

/** For a suite that needs only one rig. */
export function withRig(work: (rig: Rig) => Promise<void>): Promise<void> {
  printMachine();
  return inRig(work);
}

export function builtCheckout(folder: string): string {
  if (existsSync(join(folder, "dist", "sdk.js"))) return resolve(folder);
  throw new Error(`${folder} is no built checkout of Hearth. Run \`npm ci && npm run build\` there.`);
}

export function positive(flag: string, text: string): number {
  if (!(Number(text) > 0)) throw new Error(`--${flag} takes a number above 0, not "${text}".`);
  return Number(text);
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

/** Takes the measurements in turn, pass after pass, so that a change in the machine's load hits all alike. */
export async function interleaved(measures: Record<string, () => Promise<number>>, passes: number, warmUp = 2) {
  const samples = Object.fromEntries(Object.keys(measures).map((name) => [name, []]));
  for (let pass = -warmUp; pass < passes; pass++) {
    for (const [name, measure] of Object.entries(measures)) {
      const value = await measure();
      if (pass >= 0) samples[name].push(value);
    }
  }
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, percentile(values, 0.5)]));
}

/** A process and all below it. Linux only. */
export function processTree(pid: number): number[] {
  const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
    readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" "),
  );
  return [pid, ...children.filter(Boolean).flatMap((child) => processTree(Number(child)))];
}

/** In MiB. PSS shares out the pages that processes have in common, where summed RSS would count them many times. */
export function memoryOf(pid: number): { rss: number; treePss: number } {
  const read = (each: number, field: string) =>
    Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(readFileSync(`/proc/${each}/smaps_rollup`, "utf8"))[1]) / 1024;
  return { rss: read(pid, "Rss"), treePss: processTree(pid).reduce((sum, each) => sum + read(each, "Pss"), 0) };
}

export function printTable(rows: (string | number)[][]): void {
  const text = (cell: string | number) =>
    typeof cell === "number" ? cell.toFixed(cell < 10 ? 2 : cell < 100 ? 1 : 0) : cell;
  console.log(`${columns(rows.map((row) => row.map(text)))}\n`);
}
