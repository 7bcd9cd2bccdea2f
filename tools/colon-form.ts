import * as z from "zod";
import { JsonObject } from "../protocol/content/content.ts";
import { type Tool, ToolError } from "./tool.ts";

export type Described = Pick<Tool, "name" | "op" | "args" | "level" | "description" | "inputSchema">;

const Fields = z.object({
  properties: z
    .record(z.string(), z.looseObject({ type: z.unknown().optional(), description: z.string().optional() }))
    .default({}),
  required: z.array(z.string()).default([]),
});

const fieldCache = new WeakMap<Described, z.infer<typeof Fields>>();

export function fieldsOf(tool: Described): z.infer<typeof Fields> {
  const fields = fieldCache.get(tool) ?? Fields.parse(tool.inputSchema());
  fieldCache.set(tool, fields);
  return fields;
}

/** Such as `read:PATH[:OFFSET[:LIMIT]]`. */
export function colonUsage(tool: Described): string {
  const { required } = fieldsOf(tool);
  const rest = tool.args.reduceRight((after, arg) => {
    const piece = `:${arg.toUpperCase()}${after}`;
    return required.includes(fieldOf(arg)) ? piece : `[${piece}]`;
  }, "");
  return tool.op + rest;
}

/** Such as `head {path, lines?}`. */
export function jsonUsage(tool: Described, withTypes = false): string {
  const { properties, required } = fieldsOf(tool);
  const names = Object.entries(properties).map(
    ([name, { type }]) => `${name}${required.includes(name) ? "" : "?"}${withTypes ? `: ${type}` : ""}`,
  );
  return `${tool.name} {${names.join(", ")}}`;
}

/** A tool's input from what follows `op:`. Whatever could be read in two ways is refused. */
export function inputFromColons(tool: Described, text: string | undefined): JsonObject {
  const { args } = tool;
  const { properties, required } = fieldsOf(tool);
  const refuse = (problem: string): never => {
    throw new ToolError(
      `${problem} The form is ${colonUsage(tool)}. For text with colons or line breaks, ` +
        `give ${tool.op}:@FILE or ${tool.op}:@- the JSON input of ${jsonUsage(tool)}.`,
    );
  };
  let pieces = text === undefined ? [] : text.split(":");
  const wide = args.findIndex((arg) => arg.endsWith("..."));
  if (wide !== -1 && pieces.length > args.length) {
    const end = wide + 1 + pieces.length - args.length;
    pieces = [...pieces.slice(0, wide), pieces.slice(wide, end).join(":"), ...pieces.slice(end)];
  }
  if (pieces.length > args.length) refuse("It has too many colons.");

  const input: JsonObject = {};
  for (const [index, name] of args.map(fieldOf).entries()) {
    const piece = pieces[index];
    const isRequired = required.includes(name);
    if (piece === undefined && isRequired) refuse(`${name.toUpperCase()} is missing.`);
    if (piece === undefined || (piece === "" && !isRequired)) continue;
    // Results write an issue's number as #12, and GitLab a merge request's as !12.
    const bare = name === "number" ? piece.replace(/^[#!]/, "") : piece;
    input[name] = typed(bare, properties[name]?.type) ?? refuse(`"${piece}" is no valid ${name.toUpperCase()}.`);
  }
  return input;
}

function objectIn(json: string): JsonObject | undefined {
  try {
    return JsonObject.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}

function fieldOf(arg: string): string {
  return arg.replace(/\.{3}$/, "");
}

function typed(piece: string, type: unknown): unknown {
  if (type === "integer") return /^-?\d+$/.test(piece) ? Number(piece) : undefined;
  if (type === "number") return /^-?\d+(\.\d+)?$/.test(piece) ? Number(piece) : undefined;
  if (type === "boolean") return piece === "true" || piece === "false" ? piece === "true" : undefined;
  if (type === "object") return objectIn(piece);
  return type === "array" ? piece.split(",") : piece;
}
