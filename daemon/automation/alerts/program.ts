import { oneLine } from "../../../protocol/text.ts";
import type { CommandHost } from "../../../tools/programs/host.ts";
import { type Command, runCommand } from "../../../tools/programs/run-command.ts";

const TIMEOUT_SECONDS = 10;

/** Runs a program that takes an alert, and throws unless it succeeds in time. */
export async function runToEnd(command: Omit<Command, "capacity">, host: CommandHost): Promise<void> {
  const { ending, stderr } = await runCommand({ ...command, capacity: 1000, timeoutMs: TIMEOUT_SECONDS * 1000 }, host);
  if (ending.kind === "timeout") throw new Error(`it took more than ${TIMEOUT_SECONDS} s.`);
  if (ending.kind === "cancelled") throw new Error("Hearth stopped before it had finished.");
  const how = ending.kind === "exited" ? ending.code : ending.signal;
  if (how !== 0) throw new Error(oneLine(`it ended with ${how}. ${stderr.text()}`, 300));
}
