import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import * as z from "zod";
import { explainIssues } from "../../protocol/json/validation.ts";
import { EFFORTS } from "../../protocol/settings/choices.ts";

export const USAGE = `Usage: npm run eval -- POLYGLOT_CHECKOUT|INSTANCES.json[l] --out FOLDER
  [--provider NAME] [--model NAME] [--effort LEVEL] [--only TEXT] [--mirrors FOLDER]
  [--seconds N] [--rounds N] [--task-usd N] [--total-usd N]`;

const amount = z.coerce.number().positive();
const path = z
  .string({ error: "give a path" })
  .transform((given) => resolve(given))
  // Each goes into `denyPaths`, where these would be read as a pattern.
  .refine((given) => !/[*?[\]{}()]/.test(given), "a path with brackets or wildcards cannot be hidden from the model");
const existing = path.refine(existsSync, "there is no such file or folder").transform((given) => realpathSync(given));

const FLAGS = {
  out: path,
  provider: z.string().optional(),
  model: z.string().optional(),
  effort: z.enum(EFFORTS).optional(),
  only: z.string().default(""),
  mirrors: existing.optional(),
  seconds: amount.max(86_400).default(900),
  rounds: amount.int().default(50),
  "task-usd": amount.default(2),
  "total-usd": amount.default(20),
};
const Options = z.object({ source: existing, ...FLAGS });
export type Options = z.infer<typeof Options>;

export function parseOptions(args: string[]): Options {
  const options = Object.fromEntries(Object.keys(FLAGS).map((name) => [name, { type: "string" as const }]));
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (positionals.length !== 1) throw new Error("Name one source of tasks.");
  const parsed = Options.safeParse({ ...values, source: positionals[0] });
  if (!parsed.success) throw new Error(explainIssues(parsed.error));
  return parsed.data;
}
