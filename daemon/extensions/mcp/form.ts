import type { ElicitRequestParams, ElicitResult } from "@modelcontextprotocol/client";
import * as z from "zod";
import { head, oneLine } from "../../../protocol/text.ts";

const MOST_FIELDS = 50;
const SKIP = "-";
const DECLINED: ElicitResult = { action: "decline" };

/** Resolves to nothing if the question is refused. */
type Ask = (text: string, choices: string[]) => Promise<string | undefined>;
type Value = NonNullable<ElicitResult["content"]>[string];
type Option = { label: string; value: string | boolean };

const Titled = z.array(z.object({ const: z.string(), title: z.string() })).optional();
const Listed = z.object({ enum: z.array(z.string()).optional(), oneOf: Titled, anyOf: Titled });
const limit = z.number().optional();
/** A `pattern` is left to the server, since it would run on the daemon's thread. */
const Limits = z.object({
  type: z.enum(["string", "number", "integer", "boolean", "array"]),
  format: z.string().optional(),
  minLength: limit,
  maxLength: limit,
  minimum: limit,
  maximum: limit,
  minItems: limit,
  maxItems: limit,
});
const Field = z.object({
  ...Limits.shape,
  ...Listed.shape,
  title: z.string().optional(),
  description: z.string().optional(),
  default: z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]).optional(),
  enumNames: z.array(z.string()).optional(),
  items: Listed.optional(),
});
type Field = z.infer<typeof Field>;

/** Puts a server's request to a person as plain questions, one for each field, which any client can show. */
export async function fillIn(server: string, request: ElicitRequestParams, ask: Ask): Promise<ElicitResult> {
  const from = `The MCP server ${server}`;
  const intro = `${from} asks: ${head(request.message, 2000)}`;
  if (request.mode === "url") {
    const { href, host } = new URL(request.url);
    if (!/^https?:/.test(href)) return DECLINED;
    const text = `${intro}\nIf you agree, open this page on ${host}:\n${href}`;
    return (await choose(ask, text, ["Done", "Decline"])) === "Done" ? { action: "accept" } : DECLINED;
  }
  const { properties, required = [] } = request.requestedSchema;
  const fields = Object.entries(properties);
  if (fields.length > MOST_FIELDS) return DECLINED;
  if (fields.length === 0) {
    const choice = await choose(ask, intro, ["Accept", "Decline"]);
    return choice === "Accept" ? { action: "accept", content: {} } : DECLINED;
  }
  for (;;) {
    const answers: [string, Value][] = [];
    for (const [index, [name, schema]] of fields.entries()) {
      const heading = index === 0 ? intro : `${from}, ${index + 1} of ${fields.length}:`;
      const answer = await askField(ask, heading, name, Field.parse(schema), required.includes(name));
      if (!answer) return DECLINED;
      if (answer.value !== undefined) answers.push([name, answer.value]);
    }
    const review = [`Send this to the MCP server ${server}?`, ...answers.map(([name, value]) => `${name}: ${value}`)];
    const choice =
      fields.length > 1 ? await choose(ask, review.join("\n"), ["Send", "Start again", "Decline"]) : "Send";
    if (choice === "Send") return { action: "accept", content: Object.fromEntries(answers) };
    if (choice !== "Start again") return DECLINED;
  }
}

async function choose(ask: Ask, text: string, labels: string[]): Promise<string | boolean | undefined> {
  const options = labels.map((label) => ({ label, value: label }));
  for (let again = ""; ; again = "\nPick one of the choices.") {
    const typed = await ask(text + again, labels);
    if (typed === undefined) return undefined;
    const picked = pick(typed.trim(), options);
    if (picked !== undefined) return picked;
  }
}

async function askField(
  ask: Ask,
  heading: string,
  name: string,
  field: Field,
  isRequired: boolean,
): Promise<{ value?: Value } | undefined> {
  const options = optionsOf(field);
  const maySkip = !isRequired || field.default !== undefined;
  const hints = [
    field.type === "array" && "Give any number, with commas between.",
    maySkip && `Answer ${SKIP} ${field.default === undefined ? "to leave it out" : `for: ${field.default}`}`,
  ];
  const label = oneLine([field.title ?? name, field.description].filter(Boolean).join(": "), 500);
  const choices = options?.map((option) => oneLine(option.label, 200)) ?? [];
  for (let fault = ""; ; ) {
    const typed = (await ask([heading, label, ...hints, fault].filter(Boolean).join("\n"), choices))?.trim();
    if (typed === undefined) return undefined;
    if (typed === SKIP && maySkip) return { value: field.default };
    const value = valueIn(typed, field, options);
    const issue = value === undefined ? "it is not among the choices" : faultOf(value, field);
    if (!issue) return { value };
    fault = `That does not fit (${issue}).`;
  }
}

function faultOf(value: Value, field: Field): string | undefined {
  const schema = z.fromJSONSchema({ ...Limits.parse(field), ...(field.type === "array" && { items: {} }) });
  return schema.safeParse(value).error?.issues[0]?.message;
}

function optionsOf(field: Field): Option[] | undefined {
  if (field.type === "boolean") return [true, false].map((value) => ({ label: value ? "Yes" : "No", value }));
  const { enum: plain, oneOf, anyOf } = field.items ?? field;
  return (
    (oneOf ?? anyOf)?.map(({ const: value, title }) => ({ label: title, value })) ??
    plain?.map((value, index) => ({ label: field.enumNames?.[index] ?? value, value }))
  );
}

function valueIn(typed: string, { type }: Field, options: Option[] | undefined): Value | undefined {
  if (!options) return type === "string" || Number.isNaN(Number(typed)) ? typed : Number(typed);
  if (type !== "array") return pick(typed, options);
  const parts = pick(typed, options) === undefined ? typed.split(",") : [typed];
  const picked = parts.map((part) => pick(part.trim(), options));
  return picked.includes(undefined) ? undefined : [...new Set(picked.map(String))];
}

/** By its label, its value or its number. */
function pick(typed: string, options: Option[]): Option["value"] | undefined {
  const isTyped = (text: unknown): boolean => oneLine(String(text), 200).toLowerCase() === typed.toLowerCase();
  const named = options.find(({ label }) => isTyped(label)) ?? options.find(({ value }) => isTyped(value));
  return (named ?? options[Number(typed) - 1])?.value;
}
