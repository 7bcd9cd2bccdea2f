import * as z from "zod";
import { plural } from "../../../protocol/text.ts";
import { defineTool } from "../../../tools/tool.ts";
import type { Op } from "./op.ts";

export const gc: Op = defineTool({
  name: "gc",
  description: "Free what Hearth stores and no longer needs. What can be undone within the journal's size stays.",
  level: "write",
  input: z.strictObject({}),
  prepare: (_input, { services: { store }, use }) => ({
    summary: "gc",
    execute() {
      const { space } = store.journal;
      const before = space.bytes;
      const contents = space.freeUnused();
      space.shrinkTo(use.settings.journalMegabytes * 2 ** 20);
      const symbols = store.symbols.prune();
      const lines = [
        `Journal: freed ${before - space.bytes} bytes (${plural(contents, "unused content")}); ${space.bytes} remain.`,
        `Prompts: freed ${plural(store.prefixes.freeUnused(), "unused prefix", "unused prefixes")}.`,
        `Symbols: freed ${symbols.bytes} bytes, of ${plural(symbols.files, "file")}.`,
      ];
      return { text: lines.join("\n"), outcome: "done" };
    },
  }),
});
