import type { FileChange } from "../file-change.ts";
import { ToolError } from "../tool.ts";
import { isLegacyText } from "./encoding.ts";

const STAND_IN = "\ufffd";

export const LEGACY_NOTE = `\n[This file is not UTF-8. Each ${STAND_IN} stands for a byte that cannot be shown: edit around it.]`;

/** A caller that copies what it read would replace the accents of a Latin-1 file with their stand-ins. */
export function refuseStandIns({ place, before, after }: FileChange, input: unknown): void {
  if (!before || !after?.includes(STAND_IN) || !isLegacyText(before)) return;
  const count = (bytes: Buffer): number => bytes.toString("latin1").split("\xef\xbf\xbd").length;
  if (count(after) <= count(before) || !JSON.stringify(input).includes(STAND_IN)) return;
  throw new ToolError(
    `${place.shown} is not UTF-8, and writing ${STAND_IN} would destroy the characters that it stands for. Nothing was ` +
      "written. Change only the text around them with edit_file, or convert the file first, as with iconv.",
  );
}
