import type { JsonObject } from "../content/content.ts";
import { HearthError, messageOf } from "../errors.ts";

const SHOWN_FAULTS = 10;

/** Returns a check that says what is wrong with a value, if anything is. `source` names the schema in an error. */
export async function compileOutputSchema(
  schema: JsonObject,
  source = "outputSchema",
): Promise<(output: unknown) => string | undefined> {
  const { validatorFor } = await import("./schema-validator.ts");
  const { withinTimeLimit } = await import("./time-limit.ts");
  try {
    const validate = validatorFor(schema);
    return (output) => {
      const isValid = withinTimeLimit(() => validate(output));
      if (isValid === undefined) return "checking output against the schema took too long; give shorter values";
      return validate.errors
        ?.slice(0, SHOWN_FAULTS)
        .map(({ instancePath, message, params }) => `output${instancePath} ${message} ${JSON.stringify(params)}`)
        .join("; ");
    };
  } catch (error) {
    throw new HearthError("InvalidParams", `${source} is not a usable JSON Schema: ${messageOf(error)}`);
  }
}
