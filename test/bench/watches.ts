// What sleeping watches cost the daemon, beside a daemon that has the same sessions and no watch. Linux only.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { memoryOf, printTable, withRig } from "./rig.ts";

const SESSIONS = 100;
const TRIGGERS = [
  (index) => ({ seconds: 86_400 + index }),
  (index) => ({ cron: `${index % 60} 3 1 1 *` }),
  (index) => ({ file: `file-${index}.txt` }),
];

/** The main thread's time on a processor. */
const cpuMsOf = (pid: number) => Number(readFileSync(`/proc/${pid}/schedstat`, "utf8").split(" ")[0]) / 1e6;

export async function main(args: string[]): Promise<void> {
  const options = { count: { type: "string", default: "1000" }, seconds: { type: "string", default: "120" } } as const;
  const { count, seconds } = parseArgs({ args, options }).values;
  await withRig(async (rig) => {
    const start = async (home: string, watches: number) => {
      const hearth = await rig.connect(home);
      const ids = [];
      for (let made = 0; made < SESSIONS; made++) ids.push((await hearth.createSession({ cwd: rig.project })).id);
      for (let index = 0; index < watches; index++) {
        const on = TRIGGERS[index % TRIGGERS.length](index);
        await hearth.call("watch/add", { sessionId: ids[index % SESSIONS], text: "Look.", on });
      }
      hearth.close();
      return { watches, pid: hearth.info.pid };
    };
    const measure = async (label: string, daemons: { watches: number; pid: number }[]) => {
      // V8 tidies its heap for some time after a burst of work.
      await sleep(30_000);
      const before = daemons.map(({ pid }) => cpuMsOf(pid));
      await sleep(Number(seconds) * 1000);
      return daemons.map(({ watches, pid }, index) => {
        const share = (cpuMsOf(pid) - before[index]) / (Number(seconds) * 10);
        return [label, String(watches), memoryOf(pid).rss, `${share.toFixed(3)}%`];
      });
    };
    const homes = { none: 0, many: Number(count) };
    const all = (begin) => Promise.all(Object.entries(homes).map(([home, watches]) => begin(home, watches)));
    const added = await measure("as added", await all(start));
    const restarted = await all(async (home, watches) => {
      await rig.stopDaemon(home);
      const hearth = await rig.connect(home);
      hearth.close();
      return { watches, pid: hearth.info.pid };
    });
    printTable([["Daemon", "Watches", "RSS, MiB", "CPU"], ...added, ...(await measure("after a restart", restarted))]);
  });
}
