import { middleCut } from "../../../protocol/text.ts";
import type { Message } from "../../providers/common/provider.ts";
import { BYTES_PER_TOKEN, textTokens } from "../../providers/common/tokens.ts";

const SHORTEST_ENTRY = 200;
// What people and the model said, an earlier summary included, is worth more than what tools printed.
const SPEECH_WEIGHT = 8;

interface Entry {
  label: string;
  text: string;
  weight: number;
}

/** A conversation as plain text of about `budget` tokens. Long entries are cut first, and then old ones left out. */
export function digestOf(messages: Message[], budget: number): string {
  const entries = messages.flatMap(entriesOf);
  const size = (lines: string[]): number => lines.reduce((sum, line) => sum + textTokens(line), 0);
  let length = budget * BYTES_PER_TOKEN;
  let lines: string[];
  do {
    lines = entries.map(({ label, text, weight }) => `[${label}]\n${middleCut(text, length * weight)}\n`);
    length = Math.floor(length * 0.7);
  } while (size(lines) > budget && length >= SHORTEST_ENTRY);

  let over = size(lines) - budget;
  let dropped = 0;
  while (over > 0 && dropped < lines.length - 2) over -= textTokens(lines[++dropped] ?? "");
  return (dropped > 0 ? lines.toSpliced(1, dropped, `[${dropped} entries are left out]\n`) : lines).join("\n");
}

function entriesOf(message: Message): Entry[] {
  if (message.role === "user") {
    return message.parts.map((part) => {
      if (part.type === "result") return { label: part.ok ? "result" : "failure", text: part.text, weight: 1 };
      return { label: "user", text: part.type === "text" ? part.text : "(an image)", weight: SPEECH_WEIGHT };
    });
  }
  return message.blocks.flatMap((block) => {
    if (block.type === "tool_call")
      return { label: `call ${block.name}`, text: JSON.stringify(block.input), weight: 1 };
    return block.type === "text" ? { label: "you", text: block.text, weight: SPEECH_WEIGHT } : [];
  });
}
