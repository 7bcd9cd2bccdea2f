import { readFileSync } from "node:fs";
import { JsonObject } from "../../protocol/content/content.ts";
import { messageOf } from "../../protocol/errors.ts";
import { compileOutputSchema } from "../../protocol/json/output-schema.ts";
import { UsageError } from "./command.ts";

export async function readSchemaFile(path: string): Promise<JsonObject> {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
    const { data: schema } = JsonObject.safeParse(JSON.parse(text));
    if (!schema) throw new Error('it must hold one object, such as {"type": "string"}');
    await compileOutputSchema(schema, "it");
    return schema;
  } catch (error) {
    throw new UsageError(`--output-schema ${path}: ${messageOf(error)}`);
  }
}
