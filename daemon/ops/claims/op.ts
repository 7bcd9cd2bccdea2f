import * as z from "zod";
import { defineTool } from "../../../tools/tool.ts";
import type { Op } from "../built-in/op.ts";

export const claims: Op = defineTool({
  name: "claims",
  args: ["path"],
  description: "Check that a document's paths, line numbers, op names and cited issues still hold.",
  level: "read",
  input: z.strictObject({ path: z.string().min(1) }),
  prepare({ path }, context) {
    const place = context.folder.locate(path);
    return {
      summary: `claims ${place.shown}`,
      execute: async () => (await import("./report.ts")).reportClaims(place, context),
    };
  },
});
