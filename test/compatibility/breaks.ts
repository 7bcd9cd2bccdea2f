// Compares two surfaces, and names each way in which the newer one would break a user of the older.
import { isDeepStrictEqual } from "node:util";
import type { Json } from "../support/script.ts";

/** Who makes the values of a schema. Events are `both`: Hearth sends them, and reads those of older releases. */
type Flow = "in" | "out" | "both";

const FLOORS = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const CEILINGS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
/** These cannot be ordered, so they may only stay or go. */
const OPAQUE = ["pattern", "format", "multipleOf", "uniqueItems", "allOf", "not", "prefixItems"];

export function breaksOf(old: Json, now: Json): string[] {
  const found: string[] = [];
  const schema = (path: string, flow: Flow, before: Json, after: Json) => {
    const defs = [
      { ...old.$defs, ...before.$defs, "#": before },
      { ...now.$defs, ...after.$defs, "#": after },
    ];
    found.push(...new SchemaComparison(flow, defs).breaks(path, before, after));
  };
  const each = (section: string, compare: (path: string, before: Json, after: Json) => void) => {
    for (const [name, before] of Object.entries(old[section])) {
      if (name in now[section]) compare(`${section}.${name}`, before, now[section][name]);
      else found.push(`${section}.${name} is gone`);
    }
  };

  for (const section of ["commands", "exitCodes", "slashCommands", "errorCodes", "variables", "library"])
    found.push(...losses(section, old[section], now[section]));
  each("methods", (path, before, after) => {
    schema(`${path}.params`, "in", before.params, after.params);
    schema(`${path}.result`, "out", before.result, after.result);
  });
  each("callbacks", (path, before, after) => {
    schema(`${path}.params`, "out", before.params, after.params);
    schema(`${path}.result`, "in", before.result, after.result);
  });
  each("events", (path, before, after) => schema(path, "both", before, after));
  each("notifications", (path, before, after) => schema(path, "out", before, after));
  each("tools", (path, before, after) => schema(path, "in", before, after));
  each("ops", (path, before, after) => {
    const isSameForm = before.op === after.op && before.args.every((name, place) => after.args[place] === name);
    if (!isSameForm) found.push(`${path} has another colon form`);
    schema(path, "in", before.input, after.input);
  });
  schema("settings", "in", old.settings, now.settings);
  return found;
}

/** For plain data, in which a list is a set of names. */
function losses(path: string, old: Json, now: Json): string[] {
  if (now === undefined) return [`${path} is gone`];
  if (Array.isArray(old)) return old.filter((name) => !now.includes(name)).map((name) => `${path}.${name} is gone`);
  if (typeof old === "object") return Object.keys(old).flatMap((key) => losses(`${path}.${key}`, old[key], now[key]));
  return old === now ? [] : [`${path} was ${old} and is ${now}`];
}

class SchemaComparison {
  /** The pairs being compared further up, since a schema may refer to itself. */
  readonly #open: [Json, Json][] = [];

  constructor(
    private readonly flow: Flow,
    private readonly defs: Json[],
  ) {}

  breaks(path: string, old: Json, now: Json): string[] {
    if (old === false) return [];
    if (now === false) return [`${path} is refused`];
    if (this.#open.some(([before, after]) => before === old && after === now)) return [];
    this.#open.push([old, now]);
    const [before, after] = [this.#choices(old, 0), this.#choices(now, 1)];
    const found = before.flatMap((choice) => {
      const attempts = after.map((candidate) => [...this.#breaksOfChoice(path, choice, candidate)]);
      return attempts.sort((a, b) => a.length - b.length)[0] ?? [];
    });
    const isNewType = ({ type }) => !before.some((choice) => covers(choice.type, type));
    if (this.flow !== "in" && after.some(isNewType)) found.push(`${path} may have a new type`);
    this.#open.pop();
    return found;
  }

  /** The schema as alternatives, each with one type and at most one value. */
  #choices(schema: Json, side: number): Json[] {
    if (schema === true) return [{}];
    const { $ref, anyOf, oneOf, enum: values, ...rest } = schema;
    if ($ref) return this.#choices(this.defs[side][$ref.split("/").at(-1)], side);
    if (anyOf ?? oneOf)
      return (anyOf ?? oneOf).flatMap((one) => this.#choices(one, side)).map((one) => ({ ...rest, ...one }));
    if (values) return values.map((value) => ({ ...rest, const: value }));
    return [rest.type].flat().map((type) => ({ ...rest, type }));
  }

  *#breaksOfChoice(path: string, old: Json, now: Json): Generator<string> {
    if (!covers(now.type, old.type)) yield `${path} no longer takes the type ${old.type ?? "any"}`;
    if ("const" in now && now.const !== old.const) yield `${path} no longer takes ${old.const ?? "any value"}`;
    for (const key of FLOORS) if (now[key] > (old[key] ?? Number.MIN_SAFE_INTEGER)) yield `${path} has a higher ${key}`;
    for (const key of CEILINGS)
      if (now[key] < (old[key] ?? Number.MAX_SAFE_INTEGER)) yield `${path} has a lower ${key}`;
    for (const key of OPAQUE)
      if (key in now && !isDeepStrictEqual(old[key], now[key])) yield `${path} has a new ${key}`;

    for (const [name, field] of Object.entries(old.properties ?? {})) {
      if (now.properties?.[name]) yield* this.breaks(`${path}.${name}`, field, now.properties[name]);
      else yield `${path}.${name} is gone`;
    }
    const [wasRequired, isRequired] = [old.required ?? [], now.required ?? []];
    for (const name of this.flow === "out" ? [] : isRequired)
      if (!wasRequired.includes(name)) yield `${path}.${name} is now required`;
    for (const name of this.flow === "in" ? [] : wasRequired)
      if (now.properties?.[name] && !isRequired.includes(name)) yield `${path}.${name} may now be absent`;
    for (const key of ["items", "additionalProperties", "propertyNames"])
      if (key in now) yield* this.breaks(`${path}.${key}`, old[key] ?? true, now[key]);
  }
}

function covers(wide: string | undefined, narrow: string | undefined): boolean {
  return wide === undefined || wide === narrow || (wide === "number" && narrow === "integer");
}
