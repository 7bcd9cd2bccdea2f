import * as z from "zod";

const part = z.string().min(1).max(20_000);

export const MOST_GATHERED = 20;

/** What a slash command wants in the conversation before the model replies. */
export const Gather = z
  .array(z.union([z.strictObject({ command: part }), z.strictObject({ path: part })]))
  .max(MOST_GATHERED)
  .describe("Commands to run and files to read for the model as the turn starts. Each passes the hooks and the gate.")
  .meta({ id: "Gather" });
export type Gather = z.infer<typeof Gather>;
