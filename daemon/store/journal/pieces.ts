const SHORTEST = 2 * 1024;
const LONGEST = 16 * 1024;
/** One place in 4,096 has these bits of the hash clear. The high bits depend on the last 32 bytes. */
const CUT_BITS = 0xfff << 20;

/** An arbitrary number for each byte. With other numbers, new contents would share no piece with the stored ones. */
const GEARS = Int32Array.from({ length: 256 }, (_, byte) => {
  const mixed = Math.imul(byte + 1, 0x9e3779b1);
  const again = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
  return again ^ (again >>> 13);
});

/** Cuts where the nearby bytes say so, and not at fixed offsets. So an edit changes only the pieces around it. */
export function* piecesOf(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start < bytes.length; ) {
    const end = nextCut(bytes, start);
    yield bytes.subarray(start, end);
    start = end;
  }
}

function nextCut(bytes: Buffer, start: number): number {
  const last = Math.min(bytes.length, start + LONGEST);
  let hash = 0;
  for (let at = start + SHORTEST - 32; at < last; at++) {
    hash = ((hash << 1) + (GEARS[bytes[at] as number] as number)) | 0;
    if ((hash & CUT_BITS) === 0 && at >= start + SHORTEST) return at + 1;
  }
  return last;
}
