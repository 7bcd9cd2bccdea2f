// Runs the two programs beside this file, whose times no tuning of Hearth's could beat.
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { type Rig, ROOT, timed } from "../rig.ts";

const [SERVER, CLIENT] = ["server", "client"].map((name) => join(ROOT, `test/bench/floor/${name}.cjs`));

interface Work {
  bodies: object[];
  /** The turn is a session's first, so git is asked. */
  isFirst?: boolean;
  /** The files that are looked at before each request. */
  seen?: string[];
  /** A file that is read and logged before each request. */
  read?: string;
}

function layOut(rig: Rig, work: Work) {
  const folder = mkdtempSync(join(rig.scratch, "floor-"));
  const [socket, plan] = [join(folder, "socket"), join(folder, "plan.json")];
  const bodies = work.bodies.map((body, index) => {
    writeFileSync(join(folder, `${index}.json`), JSON.stringify(body));
    return join(folder, `${index}.json`);
  });
  writeFileSync(plan, JSON.stringify({ ...work, bodies, socket, url: `${rig.model.url}/v1/messages` }));
  return { socket, plan };
}

export async function warmFloor(rig: Rig, work: Work) {
  const { socket, plan } = layOut(rig, work);
  const env = rig.env("floor");
  const server = spawn(process.execPath, [SERVER, plan], {
    cwd: rig.project,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  await once(server.stdout, "data");
  const client = connect(socket);
  const turn = async () => {
    client.write("go\n");
    for await (const [chunk] of on(client, "data", { close: ["close"] })) if (String(chunk).endsWith("done\n")) return;
    throw new Error("The floor's server has ended.");
  };
  return {
    overSocket: () => timed(turn),
    fromCli: () => rig.time([process.execPath, CLIENT, socket], env, "done"),
    close: () => client.end("stop\n"),
  };
}

export function coldFloor(rig: Rig, work: Work): () => Promise<number> {
  const { socket, plan } = layOut(rig, work);
  return async () => {
    const ms = await rig.time([process.execPath, CLIENT, socket, SERVER, plan], rig.env("floor"), "done");
    await once(connect(socket).end("stop\n").resume(), "close");
    rmSync(socket);
    return ms;
  };
}
