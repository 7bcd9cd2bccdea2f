import type { JsonObject } from "../../../protocol/content/content.ts";
import { fieldMeantBy, isHarmless } from "./names.ts";

/** The part of JSON Schema that fitting reads. */
export interface Shape {
  type?: unknown;
  properties?: Record<string, Shape>;
  required?: string[];
  items?: Shape;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value that JSON text stands for. Anything else comes back as it is. */
export function fromText(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/**
 * Gives a value the types of its schema, where it can have only one meaning. With `tool`, which names a built-in one,
 * fields are also renamed and harmless extras dropped. Whatever does not fit stays, for validation to refuse.
 */
export function fit(value: unknown, shape: Shape | undefined, tool?: string): unknown {
  const meant = shape?.type === "string" ? value : fromText(value);
  switch (shape?.type) {
    case "integer":
    case "number":
      return typeof meant === "number" ? meant : value;
    case "boolean":
      return typeof value === "string" && /^(true|false)$/i.test(value) ? value.toLowerCase() === "true" : value;
    case "array":
      if (isObject(meant) && shape.items?.type === "object") return [fit(meant, shape.items, tool)];
      return Array.isArray(meant) ? meant.map((item) => fit(item, shape.items, tool)) : value;
    case "object":
      return isObject(meant) ? fitFields(meant, shape, tool) : value;
    default:
      return value;
  }
}

function fitFields(given: JsonObject, { properties = {}, required = [] }: Shape, tool?: string): JsonObject {
  const fields = Object.keys(properties);
  if (fields.length === 0) return given;
  const fitted = new Map<string, unknown>();
  const isTaken = (field: string): boolean => fitted.has(field) || (given[field] ?? null) !== null;
  for (const [name, value] of Object.entries(given)) {
    const other = tool && !fields.includes(name) ? fieldMeantBy(name, fields) : undefined;
    if (other && (fitted.get(other) ?? given[other]) === value) continue;
    const field = other && !isTaken(other) ? other : name;
    if (!fields.includes(field)) {
      if (!tool || !isHarmless(tool, name, value)) fitted.set(name, value);
    } else if (value !== null || required.includes(field) || !refusesNull(properties[field])) {
      fitted.set(field, fit(value, properties[field], tool));
    }
  }
  return Object.fromEntries(fitted);
}

function refusesNull(shape: Shape | undefined): boolean {
  return typeof shape?.type === "string" && shape.type !== "null";
}
