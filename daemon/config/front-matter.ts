import { messageOf } from "../../protocol/errors.ts";
import { DEEPEST_NESTING, isTooDeep } from "../../protocol/json/nesting.ts";

const LONGEST_FRONT_MATTER = 32_000;
const OPENING = /^---[ \t]*\n/;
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

  const { parse } = (await import("yaml")).default;
  // The customary `argument-hint: [file] [line]` is meant as text, and is not YAML.
  const quoted = front.replace(/^(argument-hint: +)(\[.*)/m, (_, key, hint) => key + JSON.stringify(hint));
  try {
    const fields: unknown = parse(quoted, { schema: values === "text" ? "failsafe" : "core", logLevel: "error" });
    if (isTooDeep(fields)) throw new Error(`It nests over ${DEEPEST_NESTING} deep.`);
    return { fields, body: text.slice(whole.length) };
  } catch (error) {
    throw new Error(`its front matter is not YAML. ${messageOf(error).replace(/\n+/, " ").split("\n", 1).join()}`);
  }
}
