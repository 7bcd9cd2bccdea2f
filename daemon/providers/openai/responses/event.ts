// One event of a Responses stream: the fields that Hearth reads, of whichever type has them.
import * as z from "zod";
import { JsonObject } from "../../../../protocol/content/content.ts";

const text = z.string().nullish();
const count = z.number().nullish();
const parts = z.array(z.looseObject({ text, refusal: text })).nullish();

const Item = z.object({
  type: z.string(),

  content: parts,
  phase: text,
  summary: parts,
  encrypted_content: text,
  call_id: text,
  name: text,
  arguments: text,
});
export type Item = z.infer<typeof Item>;

const Outcome = z.object({
  model: text,
  output: z.array(Item).nullish(),
  error: JsonObject.nullish(),
  incomplete_details: z.object({ reason: text }).nullish(),
  usage: z
    .object({
      input_tokens: count,
      output_tokens: count,
      input_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish(),
    })
    .nullish(),
});
export type Outcome = z.infer<typeof Outcome>;

export const StreamEvent = z.object({
  type: z.string(),
  output_index: z.number().default(0),
  summary_index: count,
  delta: text,
  item: Item.optional(),
  response: Outcome.optional(),
});
