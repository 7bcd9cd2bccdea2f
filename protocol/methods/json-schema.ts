import * as z from "zod";
import { ERRORS } from "../errors.ts";
import { Clients, Delta, Envelope, EventBody } from "../events/events.ts";
import { LIMITS } from "../limits.ts";
import type { MethodEntry, Signature } from "./entry.ts";
import { LogProgress } from "./logs.ts";
import { CALLBACKS, METHODS } from "./methods.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export interface MethodSchema {
  description: string;
  userOnly: boolean;
  params: JsonSchema;
  result: JsonSchema;
}

interface ProtocolSchema {
  $schema: string;
  title: string;
  methods: Record<string, MethodSchema>;
  callbacks: Record<string, MethodSchema>;
  envelope: JsonSchema;
  events: Record<string, JsonSchema>;
  delta: JsonSchema;
  clients: JsonSchema;
  logProgress: JsonSchema;
  errors: typeof ERRORS;
  limits: typeof LIMITS;
  $defs: Record<string, JsonSchema>;
}

/** The whole contract as one JSON document. Each `$ref` in it points into its own `$defs`. */
export function protocolSchema(): ProtocolSchema {
  const $defs: Record<string, JsonSchema> = {};
  // Read as input, a result's schema allows unknown fields, which leaves later releases free to add some.
  const convert = (schema: z.ZodType): JsonSchema => {
    const {
      $schema: _dialect,
      $defs: named,
      ...converted
    } = z.toJSONSchema(schema, { io: "input", override: dropNoise });
    Object.assign($defs, named);
    return converted;
  };
  const table = (entries: Record<string, Signature & Partial<MethodEntry>>): Record<string, MethodSchema> =>
    Object.fromEntries(
      Object.entries(entries).map(([name, { about, agents, params, result }]) => [
        name,
        { description: about, userOnly: agents === "refused", params: convert(params), result: convert(result) },
      ]),
    );
  return {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    title: "Hearth protocol 1",
    methods: table(METHODS),
    callbacks: table(CALLBACKS),
    envelope: convert(Envelope),
    events: Object.fromEntries(EventBody.options.map((event) => [event.shape.type.value, convert(event)])),
    delta: convert(Delta),
    clients: convert(Clients),
    logProgress: convert(LogProgress),
    errors: ERRORS,
    limits: LIMITS,
    $defs,
  };
}

function dropNoise({ jsonSchema }: { jsonSchema: JsonSchema }): void {
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
}
