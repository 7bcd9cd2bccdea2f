import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { addressOf, statePaths } from "../../../protocol/wire/address.ts";

const KEPT = 1000;
const TRIMMED_AT = 2000;

const path = (): string => statePaths(addressOf(process.env).home).history;

/** What was typed in earlier terminals, oldest first. History is a convenience, so its failures stop nothing. */
export function loadHistory(): string[] {
  try {
    const lines = readFileSync(path(), "utf8").match(/^".*"$/gm) ?? [];
    if (lines.length > TRIMMED_AT) writeFileSync(path(), `${lines.slice(-KEPT).join("\n")}\n`);
    return lines.slice(-KEPT).map((line) => String(JSON.parse(line)));
  } catch {
    return [];
  }
}

export function remember(text: string): void {
  try {
    appendFileSync(path(), `${JSON.stringify(text)}\n`, { mode: 0o600 });
  } catch {
    // The up arrow still has it in this terminal.
  }
}
