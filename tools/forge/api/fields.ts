// Fields that every forge's answers have.
import * as z from "zod";

/** An empty text may come as null, or be left out. */
export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");
export const time = z.string().transform(Date.parse).pipe(z.number());

/** The same goes for an empty list. */
export function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}
