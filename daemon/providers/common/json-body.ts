import { forEachInStretches } from "../../../tools/pace.ts";

/** Items are kept together in runs this long, so that a long list is few pieces. */
const RUN = 16;

/** By the first item of each run. The bytes begin with a comma. */
const encoded = new WeakMap<object, { items: object[]; bytes: Buffer }>();

/**
 * The bytes of `JSON.stringify(body)`, in pieces. Each request of a conversation repeats the one before, so the objects in
 * the body's lists are encoded once and known again by identity. They must not be changed afterwards.
 */
export async function jsonBody(body: object): Promise<Buffer[]> {
  const pieces: Buffer[] = [];
  let text = "{";
  const fields = Object.entries(body).filter(([, value]) => value !== undefined);
  for (const [position, [name, value]] of fields.entries()) {
    text += `${position > 0 ? "," : ""}${JSON.stringify(name)}:`;
    if (!Array.isArray(value) || typeof value[0] !== "object") {
      text += JSON.stringify(value);
      continue;
    }
    const first = pieces.push(Buffer.from(`${text}[`));
    await forEachInStretches(runsOf(value), (run) =>
      pieces.push(bytesOf(run).subarray(pieces.length === first ? 1 : 0)),
    );
    text = "]";
  }
  pieces.push(Buffer.from(`${text}}`));
  return pieces;
}

/** The items after the last full run go one by one, since more will follow them. */
function* runsOf(list: object[]): Generator<object[]> {
  const full = list.length - (list.length % RUN);
  for (let start = 0; start < full; start += RUN) yield list.slice(start, start + RUN);
  for (const item of list.slice(full)) yield [item];
}

function bytesOf(items: object[]): Buffer {
  const [first = items] = items;
  const known = encoded.get(first);
  if (known?.items.length === items.length && known.items.every((item, index) => item === items[index]))
    return known.bytes;
  const bytes = Buffer.from(`,${JSON.stringify(items).slice(1, -1)}`);
  for (const item of items) encoded.delete(item);
  encoded.set(first, { items, bytes });
  return bytes;
}
