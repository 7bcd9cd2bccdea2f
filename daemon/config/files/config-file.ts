import { chmodSync } from "node:fs";
import { applyEdits, modify, type ParseError, parse, printParseErrorCode, visit } from "jsonc-parser";
import { JsonObject } from "../../../protocol/content/content.ts";
import { HearthError, messageOf } from "../../../protocol/errors.ts";
import { DEEPEST_NESTING } from "../../../protocol/json/nesting.ts";
import { putFile } from "../../../tools/changes/disk.ts";
import { readWhole } from "../../../tools/changes/overlay.ts";
import { realPathOf } from "../../../tools/folder.ts";
import { isPlaceholder } from "../../../tools/sandbox/placeholders.ts";
import { decodeText } from "../../../tools/text/encoding.ts";
import { perMoment } from "./moment.ts";

const MOST_REMEMBERED = 64;
const parsed = new Map<string, JsonObject>();

/**
 * Reads JSON that may have comments and trailing commas. A missing or blank file has no keys.
 * The file is read each time, and the same text gives the same object, which must not be changed.
 */
export const readConfigFile = perMoment((path): JsonObject => {
  const text = readText(path);
  const value = parsed.get(text) ?? parseConfig(path, text);
  if (parsed.size === MOST_REMEMBERED) parsed.clear();
  parsed.set(text, value);
  return value;
});

/** Sets one value, or removes it if `value` is undefined. Other keys and comments stay as they are. */
export function writeConfigValue(path: string, keyPath: string[], value: unknown): void {
  const text = readText(path);
  parseConfig(path, text);
  const formattingOptions = { insertSpaces: true, tabSize: 2, insertFinalNewline: true };
  // A key that is added last would take the comment at the end of the line before it.
  const edits = modify(text, keyPath, value, { formattingOptions, getInsertionIndex: () => 0 });
  const real = realPathOf(path);
  putFile(real, Buffer.from(applyEdits(text, edits)), 0o600);
  chmodSync(real, 0o600);
}

function readText(path: string): string {
  if (isPlaceholder(path)) return "";
  try {
    return decodeText(readWhole({ real: path, shown: path }) ?? Buffer.alloc(0));
  } catch (error) {
    throw new HearthError("BadConfig", `Cannot read ${path}: ${messageOf(error)}`);
  }
}

export function parseConfig(path: string, text: string): JsonObject {
  refuseDeepNesting(path, text);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split("\n").length;
    const problem = printParseErrorCode(first.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw new HearthError("BadConfig", `${path}:${line} is not valid JSON (${problem}). Mend it in an editor.`);
  }
  const object = JsonObject.safeParse(value === undefined ? {} : value);
  if (!object.success) throw new HearthError("BadConfig", `${path} must hold one object, such as {"effort": "low"}.`);
  return object.data;
}

function refuseDeepNesting(path: string, text: string): void {
  let depth = 0;
  const enter = (): void => {
    if (++depth <= DEEPEST_NESTING) return;
    throw new HearthError("BadConfig", `${path} nests over ${DEEPEST_NESTING} deep. Mend it in an editor.`);
  };
  const leave = (): void => void depth--;
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave });
}
