// Memory with sessions that each wait for the model, in a server that was started for the purpose. Linux only.
import { setTimeout as sleep } from "node:timers/promises";
import type { Goal } from "../goal.ts";
import { codexServer } from "../peer-programs.ts";
import { memoryOf, type Rig } from "../rig.ts";
import { type Figures, type Plan, printFigures } from "./figures.ts";

const SETTLE_MS = 1000;

const LABELS = {
  ten: "hearth 10 sessions, RSS",
  hundred: "hearth 100 sessions, RSS",
  pss: "hearth 10 sessions, PSS",
  codexPss: "codex app-server 10 sessions, PSS",
};

export function memoryGoals({ ten, hundred, pss, codexPss }: Figures): Goal[] {
  return [
    ["RSS with 10 live sessions, MiB", ten, 80],
    ["RSS with 100 live sessions, MiB", hundred, 90],
    ["PSS of 10 sessions to codex app-server's", pss / codexPss, 0.5],
  ];
}

export async function measureMemory(rig: Rig, { withPeers }: Plan): Promise<Figures> {
  const holding = async (count: number, pid: number, start: () => Promise<unknown>) => {
    for (let index = rig.held; index < count; index++) start().catch(() => {});
    while (rig.held < count) await sleep(20);
    await sleep(SETTLE_MS);
    return memoryOf(pid);
  };
  const client = await rig.connect("memory");
  const start = async () => (await client.createSession({ cwd: rig.project })).send("bench-hold");
  const [ten, hundred] = [await holding(10, client.info.pid, start), await holding(100, client.info.pid, start)];
  client.close();
  await rig.stopDaemon("memory");
  const figures: Figures = { ten: ten.rss, hundred: hundred.rss, pss: ten.treePss };
  if (withPeers) {
    const server = await codexServer(rig, "codex-memory");
    figures.codexPss = (await holding(10, server.pid, () => server.turn("bench-hold")).finally(server.close)).treePss;
  }
  printFigures("Memory, MiB", LABELS, figures);
  return figures;
}
