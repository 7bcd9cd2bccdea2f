// The default run: every goal, with Hearth beside the floors and, where they are installed, the other agents.
import { spawnSync } from "node:child_process";
import { networkInterfaces } from "node:os";
import { parseArgs } from "node:util";
import { messageOf } from "../../protocol/errors.ts";
import { type Goal, printGoals } from "./goal.ts";
import { arePeersInstalled, installPeers } from "./peer-programs.ts";
import { builtCheckout, positive, printMachine } from "./rig.ts";
import type { Plan } from "./rows/figures.ts";
import { GROUPS, type Group } from "./rows/groups.ts";
import { TASK } from "./rows/whole-task.ts";
import { fetchProject } from "./tasks/projects.ts";

const OPTIONS = {
  install: { type: "boolean" },
  alone: { type: "boolean" },
  only: { type: "string", default: Object.keys(GROUPS).join() },
  against: { type: "string" },
  passes: { type: "string", default: "15" },
  "task-passes": { type: "string", default: "1" },
} as const;

const ADVICE = {
  peers: "It needs the peers: add --install, without --alone.",
  against: "Add --against DIR, a built checkout of 7a6f5d6.",
};

export async function main(args: string[]): Promise<void> {
  const { values } = parseArgs({ args, options: OPTIONS });
  const chosen = values.only.split(",");
  const unknown = chosen.find((name) => !Object.hasOwn(GROUPS, name));
  if (unknown !== undefined) throw new Error(`--only takes some of ${Object.keys(GROUPS).join()}, not "${unknown}".`);
  const asked = {
    passes: positive("passes", values.passes),
    taskPasses: positive("task-passes", values["task-passes"]),
    against: values.against && builtCheckout(values.against),
  };
  if (values.install) installPeers();
  const plan = { ...asked, withPeers: !values.alone && arePeersInstalled() };
  if (plan.withPeers && isOnline()) {
    if (chosen.includes("task")) fetchForOffline();
    return rerunOffline(args.filter((arg) => arg !== "--install"));
  }

  printMachine();
  const rows = [];
  for (const [name, group] of Object.entries(GROUPS)) {
    const { goals, advice } = chosen.includes(name)
      ? await measure(name, group, plan)
      : { goals: group.unmeasured, advice: `Run with --only ${name}.` };
    rows.push(...goals.map((goal) => ({ goal, advice })));
  }
  printGoals(rows);
}

/** A group that fails costs the run its exit code, and not the other groups' figures. */
async function measure(name: string, group: Group, plan: Plan): Promise<{ goals: Goal[]; advice?: string }> {
  if (group.needsLinux && process.platform !== "linux") return { goals: group.unmeasured, advice: "It needs Linux." };
  const start = performance.now();
  try {
    return { goals: await group.measure(plan), advice: ADVICE[group.lacks] };
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
    return { goals: group.unmeasured, advice: `It failed, as shown above. Try again with --only ${name}.` };
  } finally {
    console.log(`[${name}: ${Math.round((performance.now() - start) / 1000)} s]\n`);
  }
}

function isOnline(): boolean {
  return Object.values(networkInterfaces())
    .flat()
    .some(({ internal }) => !internal);
}

/** Without its project only the task fails, and says so in its rows. */
function fetchForOffline(): void {
  try {
    fetchProject(TASK);
  } catch (error) {
    console.error(`The task's project could not be fetched. ${messageOf(error)}`);
  }
}

/** The peers run only where there is nothing but loopback to talk to. */
function rerunOffline(args: string[]): void {
  const again = [process.execPath, process.argv[1], "peers", ...args];
  const user = process.getuid() === 0 ? [] : ["--map-root-user"];
  const { status, error } = spawnSync(
    "unshare",
    [...user, "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...again],
    { stdio: "inherit" },
  );
  if (error) throw new Error("The peers need Linux's unshare and ip. Without them, add --alone.");
  process.exitCode = status ?? 1;
}
