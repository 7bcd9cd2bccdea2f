// One reply by each way in, and a tool round, beside the floors and the other agents.
import { join } from "node:path";
import { bareRequests } from "../bare-requests.ts";
import { coldFloor, warmFloor } from "../floor/floor.ts";
import type { Goal } from "../goal.ts";
import { codex, codexServer, pi } from "../peer-programs.ts";
import { CLI, interleaved, REPLY, type Rig, timed } from "../rig.ts";
import { type Figures, type Plan, printFigures } from "./figures.ts";

const ROUNDS = 20;
const ONE = "bench-rounds=0";
const MANY = `bench-rounds=${ROUNDS}`;

const LABELS = {
  node: "node -e 0, ms",
  bare: "bare HTTP request, ms",
  warm: "hearth run, warm daemon, ms",
  cold: "hearth run, no daemon, ms",
  socket: "hearth over the socket, ms",
  round: "hearth tool round, ms",
  warmFloor: "floor: CLI, warm daemon, ms",
  coldFloor: "floor: CLI, no daemon, ms",
  socketFloor: "floor: over the socket, ms",
  roundFloor: "floor: tool round, ms",
  request: "hearth first request, KB",
  codex: "codex exec, ms",
  server: "codex app-server, ms",
  codexRequest: "codex first request, KB",
  pi: "pi -p, ms",
  piRound: "pi tool round, ms",
  piRequest: "pi first request, KB",
};

export function replyGoals(figures: Figures): Goal[] {
  const ratio = (name: string, own: string, other: string, atMost: number): Goal => [
    name,
    figures[own] / figures[other],
    atMost,
    figures[`${own}Floor`] / figures[other],
  ];
  return [
    ratio("Warm CLI to codex exec", "warm", "codex", 0.25),
    ratio("Warm CLI to node -e 0", "warm", "node", 1.7),
    ratio("Cold CLI to codex exec", "cold", "codex", 0.8),
    ratio("Cold CLI to node -e 0", "cold", "node", 5),
    ratio("Socket to codex app-server", "socket", "server", 0.08),
    ratio("Tool round to pi's", "round", "piRound", 0.35),
    ratio("Tool round to a bare request", "round", "bare", 2.5),
    ["First request, KB", figures.request, 16],
  ];
}

export async function measureReplies(rig: Rig, { withPeers, passes }: Plan): Promise<Figures> {
  const run =
    ({ command, env }, prompt: string) =>
    () =>
      rig.time([...command, prompt], env, REPLY);
  const hearthAt = (home: string) => ({ command: [process.execPath, CLI, "run"], env: rig.env(home) });
  const client = await rig.connect("warm");
  const overSocket = (prompt: string) => () =>
    timed(async () => {
      const { text } = await (await client.createSession({ cwd: rig.project })).send(prompt);
      if (text !== REPLY) throw new Error(`Hearth said: ${text}`);
    });
  const rounds = await roundsOf(rig, overSocket(MANY));
  const bare = bareRequests(rig, rounds);
  const [{ body }] = await Promise.all([rig.model.nextRequest(), overSocket(ONE)()]);
  const first = { bodies: [body], isFirst: true };
  const floor = await warmFloor(rig, first);
  const roundsFloor = await warmFloor(rig, { bodies: rounds, read: join(rig.project, "notes-0.txt") });
  const server = withPeers && (await codexServer(rig, "codex-server"));
  try {
    const ms = await interleaved(
      {
        node: () => rig.time([process.execPath, "-e", "0"], rig.env("floor")),
        warm: run(hearthAt("warm"), ONE),
        warmMany: run(hearthAt("warm"), MANY),
        cold: () => run(hearthAt("cold"), ONE)().finally(() => rig.stopDaemon("cold")),
        socket: overSocket(ONE),
        bare: bare.measure,
        warmFloor: floor.fromCli,
        coldFloor: coldFloor(rig, first),
        socketFloor: floor.overSocket,
        roundFloor: async () => (await roundsFloor.overSocket()) / ROUNDS,
        ...(withPeers && {
          codex: run(codex(rig), ONE),
          server: () => timed(() => server.turn(ONE)),
          pi: run(pi(rig), ONE),
          piMany: run(pi(rig), MANY),
        }),
      },
      passes,
    );
    const firstRequest = async (measure) => {
      const request = rig.model.nextRequest();
      await measure();
      return Buffer.byteLength(JSON.stringify((await request).body)) / 1000;
    };
    const figures = {
      ...ms,
      round: (ms.warmMany - ms.warm) / ROUNDS,
      piRound: (ms.piMany - ms.pi) / ROUNDS,
      request: await firstRequest(overSocket(ONE)),
      ...(withPeers && {
        codexRequest: await firstRequest(run(codex(rig), ONE)),
        piRequest: await firstRequest(run(pi(rig), ONE)),
      }),
    };
    printFigures(`Median of ${passes}`, LABELS, figures);
    return figures;
  } finally {
    client.close();
    for (const each of [bare, floor, roundsFloor]) each.close();
    if (server) await server.close();
    await rig.stopDaemon("warm");
  }
}

/** The bodies of the requests that follow each round of a turn. */
async function roundsOf(rig: Rig, turn: () => Promise<unknown>): Promise<object[]> {
  const bodies = [];
  const running = turn();
  while (bodies.length <= ROUNDS) bodies.push((await rig.model.nextRequest()).body);
  await running;
  return bodies.slice(1);
}
