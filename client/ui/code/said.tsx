import type { JSX } from "preact";
import { printable } from "../../display/printable.ts";

/** A message of the daemon's, in which commands stand between backticks. */
export function Said({ text }: { text: string }): JSX.Element {
  const pieces = printable(text).split(/`([^`\n]+)`/);
  return <>{pieces.map((piece, index) => (index % 2 === 1 ? <code key={index}>{piece}</code> : piece))}</>;
}
