import { memo } from "../../../protocol/memo.ts";
import { forEachInStretches } from "../../../tools/pace.ts";

const COMMA = Buffer.from(",");
const bytesOf = memo((item: object) => Buffer.from(JSON.stringify(item)));

/**
 * The bytes of `JSON.stringify(body)`. Each request of a conversation repeats the one before, so the objects in the
 * body's lists are encoded once and known again by identity. They must not be changed afterwards.
 */
export async function jsonBody(body: object): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let text = "{";
  const fields = Object.entries(body).filter(([, value]) => value !== undefined);
  for (const [position, [name, value]] of fields.entries()) {
    text += `${position > 0 ? "," : ""}${JSON.stringify(name)}:`;
    if (!Array.isArray(value) || typeof value[0] !== "object") {
      text += JSON.stringify(value);
      continue;
    }
    pieces.push(Buffer.from(`${text}[`));
    await forEachInStretches(value, (item) => pieces.push(bytesOf(item), COMMA));
    pieces.pop();
    text = "]";
  }
  pieces.push(Buffer.from(`${text}}`));
  return Buffer.concat(pieces);
}
