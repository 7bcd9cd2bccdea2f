import { renderUnicodeCompact } from "uqr";

/** The blocks are the code's light squares. On a terminal their colours are set, so that a light theme does not invert it. */
export function qrCode(text: string): string {
  const code = renderUnicodeCompact(text, { border: 2 });
  return process.stdout.isTTY && !process.env.NO_COLOR ? code.replace(/.+/g, "\x1b[97;40m$&\x1b[0m") : code;
}
