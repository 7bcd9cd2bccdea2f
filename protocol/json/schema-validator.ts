import { Ajv, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import type { JsonObject } from "../content/content.ts";

/** Throws on an unknown keyword too, since a misspelt one would let everything pass. */
export function validatorFor({ $schema: dialect, $async: _async, ...schema }: JsonObject): ValidateFunction {
  const ajv = new (String(dialect).includes("draft-0") ? Ajv : Ajv2020)({ allErrors: true, logger: false });
  return formats.default(ajv).compile(schema);
}
