// The parts of JSON Schema for which a server answers 400.
import type { Json } from "./script.ts";

const GEMINI_KEYWORDS = new Set(
  "type description enum properties required items anyOf minimum maximum default title nullable".split(" "),
);

/** llama.cpp builds a grammar from the schemas on each of its three wires, and Ollama parses them. */
export function* grammarFaults(schema: Json): Generator<string> {
  for (const name of ["anyOf", "oneOf", "allOf"]) {
    if (schema?.[name]) yield `input_schema does not support ${name} at the top level`;
  }
  for (const node of nodesOf(schema)) {
    if (typeof node === "boolean") yield `JSON schema conversion failed: Unrecognized schema: ${node}`;
    if (node.pattern !== undefined && !/^\^.*\$$/s.test(node.pattern)) {
      yield "JSON schema conversion failed: Pattern must start with '^' and end with '$'";
    }
    if (node.$ref) yield `JSON schema conversion failed: Error resolving ref ${node.$ref}`;
  }
}

export function* geminiFaults(schema: Json): Generator<string> {
  for (const node of nodesOf(schema)) {
    const unknown = Object.keys(node).find((keyword) => !GEMINI_KEYWORDS.has(keyword));
    if (unknown) yield `Invalid JSON payload received. Unknown name "${unknown}": Cannot find field.`;
    if (Array.isArray(node.type)) yield 'Unknown name "type": Proto field is not repeating, cannot start list.';
    if (node.type === "array" && !node.items) yield "items: missing field.";
    if (node.enum?.some((value: Json) => typeof value !== "string")) yield "enum: only allowed for STRING type";
    if (node !== schema && node.type === "object" && Object.keys(node.properties ?? {}).length === 0) {
      yield "properties: should be non-empty for OBJECT type";
    }
  }
}

function* nodesOf(schema: Json): Generator<Json> {
  if (schema === undefined || schema === null) return;
  yield schema;
  const { properties = {}, items = [], anyOf = [], oneOf = [], allOf = [] } = schema;
  for (const inner of [Object.values(properties), items, anyOf, oneOf, allOf].flat()) yield* nodesOf(inner);
}
