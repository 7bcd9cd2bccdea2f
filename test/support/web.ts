import type { Harness } from "./harness.ts";
import { type RunningProgram, until } from "./processes.ts";

export interface Web extends RunningProgram {
  /** Signs one browser in. */
  url: string;
  tunnelUrl?: string;
  origin: string;
  stop(): Promise<void>;
}

/** Runs `hearth web`. If one is running already, this gives a new link to it. */
export async function startWeb(h: Harness, args: string[] = []): Promise<Web> {
  const program = h.spawnCli(["web", "--json", ...args]);
  let hasEnded = false;
  void program.finished.then(() => {
    hasEnded = true;
  });
  await until(() => hasEnded || program.output.stdout.includes("\n"), 30_000);
  if (!program.output.stdout) throw new Error(`hearth web did not start: ${program.output.stderr}`);
  const links = JSON.parse(program.output.stdout);
  const stop = async (): Promise<void> => {
    program.child.kill();
    await program.finished;
  };
  return { ...program, ...links, origin: new URL(links.url).origin, stop };
}
