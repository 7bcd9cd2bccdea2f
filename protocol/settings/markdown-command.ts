import * as z from "zod";

export const MarkdownCommand = z.object({
  name: z.string(),
  description: z.string(),
  argumentHint: z.string().optional(),
  path: z.string(),
});
export type MarkdownCommand = z.infer<typeof MarkdownCommand>;
