import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type Rig, ROOT } from "./rig.ts";

/** Starts a plain Node process. Each `measure` has it post the bodies to the model, and gives the mean time of one. */
export function bareRequests(rig: Rig, bodies: object[]) {
  const file = join(rig.scratch, `${randomUUID()}.json`);
  writeFileSync(file, JSON.stringify(bodies));
  const args = [join(ROOT, "test/bench/bare-requests.mjs"), `${rig.model.url}/v1/messages`, file];
  const child = spawn(process.execPath, args, { env: rig.env("floor"), stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const measure = async () => {
    child.stdin.write("\n");
    const { value, done } = await answers.next();
    if (done) throw new Error("The process that sends the bare requests has ended.");
    return Number(value);
  };
  return { measure, close: () => child.stdin.end() };
}
