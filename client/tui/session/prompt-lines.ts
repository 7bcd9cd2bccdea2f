// How a prompt looks in the transcript. Only what a person typed has the mark of the input.
import { splitAttachments } from "../../../protocol/content/attachments.ts";
import { middleCut, plural } from "../../../protocol/text.ts";
import { printable } from "../../display/printable.ts";
import type { EventOf } from "../../sdk/index.ts";
import { wrap } from "../text/lines.ts";
import { style } from "../text/theme.ts";

const LONGEST_PROMPT_LINES = 12;
const LONGEST_FIRING = 800;
/** A firing speaks to the model, so its "you" is not the reader. */
const SET_BY_MODEL = /(?<=^\[Watch \w+, set by )you(?=\])/m;
const SENDERS = { watch: "From a watch", goal: "From Hearth, to the agent", agent: "From another agent" };

export function typedLines(text: string, width: number, lead = "›"): string[] {
  return wrap(printable(text), width, `${style.cyan(lead)} `).map(style.bold);
}

export function promptLines(
  { text, images = [], by, origin = "user" }: EventOf<"user.message">,
  { verbose, self }: { verbose: boolean; self: string },
  width: number,
): string[] {
  const { typed, names } = splitAttachments(text);
  if (origin !== "user") {
    const attached = names.map((name) => `\nWith ${name.replace(/, which is data$/, "")}.`).join("");
    const shown = verbose ? text : middleCut(typed.replace(SET_BY_MODEL, "the agent"), LONGEST_FIRING) + attached;
    const lines = wrap(printable(shown), width - 2).filter(Boolean);
    return [style.magenta(`◆ ${SENDERS[origin]}`), ...lines.map((line) => `${style.magenta("│")} ${line}`)];
  }
  const lines = typed.split("\n");
  const hidden = verbose ? 0 : Math.max(0, lines.length - LONGEST_PROMPT_LINES);
  const facts = [
    hidden > 0 && plural(hidden, "more line"),
    names.length > 0 && `with ${names.join(", ")}`,
    names.length === 0 && images.length > 0 && `with ${plural(images.length, "image")}`,
    by !== self && `from ${by}`,
  ].filter(Boolean);
  return [
    ...typedLines(lines.slice(0, lines.length - hidden).join("\n"), width),
    ...(facts.length > 0 ? wrap(printable(facts.join(" · ")), width, "  ").map(style.dim) : []),
  ];
}
