import { createInterface } from "node:readline/promises";
import { setImmediate as afterReading, setTimeout as sleep } from "node:timers/promises";
import { approvalLines } from "../../display/approval.ts";
import { printableLine } from "../../display/printable.ts";
import type { Answer, Approval } from "../../sdk/index.ts";
import { errorStyle, note } from "./output.ts";

const TYPEAHEAD_MS = 50;

/** Puts an approval to the person at the terminal. */
export async function askAtTerminal(approval: Approval, signal: AbortSignal): Promise<Answer> {
  await discardTypeahead();
  signal.throwIfAborted();
  note(approvalLines(approval, errorStyle).join("\n"));
  const always = approval.always ? `, [a]lways for ${printableLine(approval.always.label)}` : "";
  const prompt = approval.question ? "Answer: " : `Allow? [y]es, [n]o${always}, or say what to do instead: `;

  const lines = createInterface({ input: process.stdin, output: process.stderr });
  lines.on("SIGINT", () => process.emit("SIGINT"));
  const endOfInput = new Promise<string>((resolve) => lines.on("close", () => resolve("")));
  try {
    for (;;) {
      const typed = await Promise.race([lines.question(prompt, { signal }), endOfInput.then(() => undefined)]);
      if (typed === undefined) return "deny";
      const answer = interpret(typed.trim(), approval);
      if (answer) return answer;
    }
  } finally {
    lines.close();
  }
}

/** Anything but a yes is a no. */
export async function confirm(question: string): Promise<boolean> {
  await discardTypeahead();
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const endOfInput = new Promise<string>((resolve) => lines.on("close", () => resolve("")));
  const typed = await Promise.race([lines.question(`${question} [y/N] `).catch(() => ""), endOfInput]);
  lines.close();
  return /^y(es)?$/i.test(typed.trim());
}

function interpret(typed: string, { question, always }: Approval): Answer {
  if (typed === "") return undefined;
  if (question) return { decision: "allow", feedback: typed };
  if (/^y(es)?$/i.test(typed)) return "allow";
  if (/^a(lways)?$/i.test(typed)) return always && "always";
  return /^no?$/i.test(typed) ? "deny" : { decision: "deny", feedback: typed };
}

/** Keys that were pressed before the question was on the screen must not answer it. */
async function discardTypeahead(): Promise<void> {
  const discard = (keys: Buffer): void => {
    if (keys.includes(0x03)) process.emit("SIGINT");
  };
  process.stdin.setRawMode(true).on("data", discard).resume();
  await sleep(TYPEAHEAD_MS);
  // In a process that was held up, the timer runs out before any key is read.
  await afterReading();
  process.stdin.off("data", discard).pause().setRawMode(false);
}
