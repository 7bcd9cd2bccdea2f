import { printable } from "../../display/printable.ts";
import { styleFor } from "../../display/style.ts";

export const errorStyle = styleFor(process.stderr);

/** A result, for stdout. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

/** Anything that is not the result. */
export function note(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function warn(text: string): void {
  note(errorStyle.yellow(printable(text)));
}

export function complain(text: string): void {
  note(`${errorStyle.red("hearth:")} ${printable(text)}`);
}

/** Whether a person can be asked. */
export function hasTerminal(): boolean {
  return process.stdout.isTTY === true && process.stdin.isTTY === true;
}
