// What this file makes of a schema is part of a frozen prefix, so a change here must leave its old results as they are.
import type { JsonObject } from "../../protocol/content/content.ts";

/**
 * `grammar` is what llama.cpp can turn into a grammar and Ollama can parse. `openapi` is the smaller part that Gemini
 * takes too.
 */
export type Dialect = "grammar" | "openapi";

/** References are written out, which a schema that refers to itself would make endless. */
const MOST_NODES = 5000;
const DEEPEST = 16;

interface Walk {
  root: JsonObject;
  dialect: Dialect;
  nodesLeft: number;
}

/** A tool's input schema without what some server refuses. The tool itself still checks its input against all of it. */
export function portableSchema(schema: JsonObject, dialect: Dialect): JsonObject {
  const walk = { root: schema, dialect, nodesLeft: MOST_NODES };
  const { anyOf, ...top } = convert(schema, walk, []);
  // No provider takes a choice at the top, so the fields of all its branches become optional ones.
  const properties = Object.assign({}, ...[...listOf(anyOf), top].map((each) => objectOf(each).properties));
  return { ...top, type: "object", properties };
}

/** `path` holds the schemas above this one. */
function convert(given: unknown, walk: Walk, path: unknown[]): JsonObject {
  const { schema, sources } = flattened(given, walk.root);
  const { description, properties, required, items, additionalProperties } = schema;
  const isEndless = sources.some((source) => path.includes(source)) || path.length > DEEPEST || walk.nodesLeft-- <= 0;
  const below = (inner: unknown): JsonObject => convert(inner, walk, [...path, sources.at(-1)]);
  const isNarrow = walk.dialect === "openapi";
  const result: JsonObject = { ...typeOf(schema, isNarrow), ...boundsOf(schema) };
  if (typeof description === "string") result.description = description;

  const values = "const" in schema ? [schema.const] : listOf(schema.enum);
  if (values.length > 0 && (!isNarrow || values.every((value) => typeof value === "string"))) result.enum = values;
  const branches = isEndless ? [] : listOf(schema.anyOf ?? schema.oneOf).map(below);
  if (branches.length > 0) result.anyOf = branches;
  if (result.type === "array") result.items = isEndless || Array.isArray(items) ? {} : below(items);

  const fields = isEndless ? [] : Object.entries(objectOf(properties)).filter(([, field]) => field !== false);
  if (fields.length > 0) {
    result.properties = Object.fromEntries(fields.map(([name, field]) => [name, below(field)]));
    const needed = listOf(required).filter((name) => fields.some(([field]) => field === name));
    if (needed.length > 0) result.required = needed;
  } else if (result.type === "object" && path.length > 0) {
    // Gemini refuses an object that names no field.
    if (isNarrow) return { description: `${result.description ?? ""} A JSON object.`.trim() };
    if (!isEndless && Object.keys(objectOf(additionalProperties)).length > 0) {
      result.additionalProperties = below(additionalProperties);
    }
  }
  return result;
}

/** A schema with what it refers to and its `allOf` merged in, and the schemas that went into that. */
function flattened(given: unknown, root: JsonObject): { schema: JsonObject; sources: unknown[] } {
  const sources = new Set([objectOf(given)]);
  for (const { $ref, allOf } of sources) {
    for (const part of [...listOf(allOf), ...(typeof $ref === "string" ? [pointedAt($ref, root)] : [])]) {
      sources.add(objectOf(part));
    }
  }
  const parts = [...sources].reverse();
  const schema = Object.assign({}, ...parts, {
    properties: Object.assign({}, ...parts.map((part) => part.properties)),
    required: [...new Set(parts.flatMap((part) => listOf(part.required)))],
  });
  return { schema, sources: [...sources] };
}

function pointedAt(reference: string, root: JsonObject): unknown {
  const [start, ...steps] = reference.split("/");
  const keys = steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  return start === "#" ? keys.reduce<unknown>((inner, key) => Object(inner)[key], root) : undefined;
}

function typeOf({ type }: JsonObject, isNarrow: boolean): JsonObject {
  if (typeof type === "string") return { type };
  const types = listOf(type).filter((each) => each !== "null");
  if (types.length === 1) return { type: types[0] };
  return types.length === 0 || isNarrow ? {} : { type: types };
}

/** Lengths, counts and patterns are left out: they make a grammar too large, or one that cannot be built. */
function boundsOf({ type, minimum, maximum, exclusiveMinimum, default: usual }: JsonObject): JsonObject {
  const least = type === "integer" && typeof exclusiveMinimum === "number" ? exclusiveMinimum + 1 : minimum;
  return {
    ...(Number.isFinite(least) && { minimum: least }),
    ...(Number.isFinite(maximum) && { maximum }),
    ...(usual !== undefined && typeof usual !== "object" && { default: usual }),
  };
}

function objectOf(value: unknown): JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as JsonObject) : {};
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
