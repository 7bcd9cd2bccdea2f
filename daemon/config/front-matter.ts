import type { YAMLError } from "yaml";
import { DEEPEST_NESTING, isTooDeep } from "../../protocol/json/nesting.ts";

const LONGEST_FRONT_MATTER = 32_000;
const OPENING = /^---[ \t]*\n/;
/** A field's value with the lines that continue it, or a list's item, that starts with no quote or block sign. */
const UNQUOTED = /^([\w-]+:[ \t]+)([^\s"'|>].*(?:\n[ \t]+\S.*)*)|^([ \t]*- +)([*{].*)/gm;
const FRONT_MATTER = /^(---[ \t]*\n.*?)(?<=\n)---[ \t]*(?:\n|$)/s;

/**
 * A markdown file's fields, if it has any, and the text below them. With `values: "text"`, none is taken for a number
 * or a boolean. What it throws completes "Left out FILE: ".
 */
export async function splitFrontMatter(
  saved: string,
  values: "text" | "typed",
): Promise<{ fields: unknown; body: string }> {
  const text = saved.replaceAll("\r\n", "\n").trimStart();
  if (!OPENING.test(text)) return { fields: undefined, body: text };
  const [whole = "", front] = FRONT_MATTER.exec(text) ?? [];
  if (!front) throw new Error("its front matter has no closing ---");
  if (front.length > LONGEST_FRONT_MATTER) throw new Error("its front matter is over 32,000 characters");

  const { parseYaml } = await import("../../tools/syntax/yaml.ts");
  // The customary `argument-hint: [file] [line]` is meant as text, and is not YAML.
  const quoted = front.replace(/^(argument-hint: +)(\[.*)/m, (_, key, hint) => key + JSON.stringify(hint));
  const read = (yaml: string): unknown =>
    parseYaml(yaml, { schema: values === "text" ? "failsafe" : "core", logLevel: "error" });
  let fields: unknown;
  try {
    fields = readLoosely(quoted, read);
  } catch (error) {
    throw new Error(`its front matter is not YAML (${yamlFault(error)})`);
  }
  if (isTooDeep(fields)) throw new Error(`its front matter nests over ${DEEPEST_NESTING} deep`);
  return { fields, body: text.slice(whole.length) };
}

/** The kind of a parser's error, and its line. The error's own message quotes the text, which may hold a secret. */
function yamlFault(error: unknown): string {
  const { code, linePos }: Partial<YAMLError> = Object(error);
  if (!code)
    return error instanceof ReferenceError ? "a bad alias: quote a value that starts with *" : "it nests too deep";
  return code.toLowerCase().replaceAll("_", " ") + (linePos ? ` at line ${linePos[0].line}` : "");
}

/** Other tools take `description: Tidy up: imports` and `globs: *.ts` as text, though YAML refuses both. */
function readLoosely(front: string, read: (yaml: string) => unknown): unknown {
  try {
    return read(front);
  } catch {
    return read(
      front.replace(UNQUOTED, (whole, key?: string, value?: string, dash?: string, item?: string) => {
        const text = (value ?? item ?? "").trim().replace(/\n\s+/g, " ");
        const isRefused = /^[*@`[{]|:(\s|$)/.test(text) && !/^(\[.*\]|\{.*\})$/.test(text);
        return isRefused ? `${key ?? dash}${JSON.stringify(text)}` : whole;
      }),
    );
  }
}

/** The items of a field that is a list, or a text with commas. A comma inside brackets parts nothing. */
export function itemsOf(field: unknown): string[] {
  const items = Array.isArray(field) ? field : String(field ?? "").match(/(?:\{[^{}]*\}|\([^()]*\)|[^,])+/g);
  return (items ?? []).map((item) => String(item).trim()).filter(Boolean);
}

/** A switch as it is written in front matter. Nothing if it is absent, or neither on nor off. */
export function switchOf(field: unknown): boolean | undefined {
  const text = String(field).trim();
  return /^(true|yes|on|1)$/i.test(text) ? true : /^(false|no|off|0)$/i.test(text) ? false : undefined;
}
