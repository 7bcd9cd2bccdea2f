import * as z from "zod";
import type { JsonObject } from "../../../protocol/content/content.ts";
import { explainIssues } from "../../../protocol/json/validation.ts";
import { count, countUnreadable, type Fate, type Tally } from "./conversation.ts";

/** A known kind of record whose fields are not what they should be. */
class Misshapen extends Error {}

/** A count that is no number is not worth the loss of its reply. */
export const tokens = z.coerce.number().nullish().catch(undefined);

export type Parser<Value> = (record: unknown, tally: Tally) => Value;

export function names(list: string): Set<string> {
  return new Set(list.trim().split(/\s+/));
}

/** A schema that keeps all fields and counts each: `carried` are read, `leftOut` are known, the rest are unknown. */
export function shape<Fields extends z.ZodRawShape>(
  name: string,
  carried: Fields,
  leftOut = "",
): Parser<z.infer<z.ZodObject<Fields, z.core.$loose>>> {
  const schema = z.looseObject(carried);
  const known = names(leftOut);
  return (record, tally) => {
    const parsed = schema.safeParse(record);
    if (!parsed.success) throw new Misshapen(`${name}: ${explainIssues(parsed.error)}`);
    for (const key of Object.keys(record as JsonObject)) {
      const fate = Object.hasOwn(carried, key) ? "carried" : known.has(key) ? "leftOut" : "unknown";
      count(tally.fields[fate], `${name}.${key}`);
    }
    return parsed.data;
  };
}

/** What became of a record, and the name that it is counted under. */
export type Outcome = [Fate, string];

export function leftOutIf(known: Set<string>, type: unknown, prefix = ""): Outcome {
  const name = typeof type === "string" ? type : "(no type)";
  return [known.has(name) ? "leftOut" : "unknown", prefix + name];
}

/** Counts the record that `take` reads. A misshapen one costs only its own line. */
export function countRecord(tally: Tally, line: number, take: () => Outcome): void {
  try {
    const [fate, name] = take();
    count(tally.records[fate], name);
  } catch (error) {
    if (!(error instanceof Misshapen)) throw error;
    countUnreadable(tally, line, error.message);
  }
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function timeOf(value: unknown): number | undefined {
  return Date.parse(textOf(value) ?? "") || undefined;
}
