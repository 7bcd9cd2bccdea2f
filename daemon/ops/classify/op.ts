import * as z from "zod";
import { oneLine } from "../../../protocol/text.ts";
import { defineTool } from "../../../tools/tool.ts";
import type { Op } from "../built-in/op.ts";

const WORDS = { steers: "steers", clean: "clean", unsure: "could not tell" };

export const classifyOp: Op = defineTool({
  name: "classify",
  args: ["text..."],
  description: "Advise whether an untrusted text tries to steer an agent. It may ask your model, with no tools.",
  level: "read",
  input: z.strictObject({ text: z.string().min(1) }),
  prepare: ({ text }, { services, use: { caller, cwd }, signal }) => ({
    summary: `classify ${oneLine(text, 60)}`,
    async execute() {
      const { classify } = await import("./classify.ts");
      const { verdict, reasons } = await classify(services, { text, caller, cwd, signal });
      return { text: [`Verdict: ${WORDS[verdict]}`, ...reasons].join("\n"), outcome: WORDS[verdict] };
    },
  }),
});
