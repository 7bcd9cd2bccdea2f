import * as z from "zod";
import { ToolDetails } from "./tool-details.ts";

export const JsonObject = z.record(z.string(), z.unknown());
export type JsonObject = z.infer<typeof JsonObject>;

export const Image = z
  .object({ mediaType: z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]), data: z.base64() })
  .meta({ id: "Image" });
export type Image = z.infer<typeof Image>;

const ToolCallBlock = z.object({
  type: z.literal("tool_call"),
  id: z.string(),
  name: z.string(),
  input: JsonObject,
  native: JsonObject.optional(),
});
export type ToolCallBlock = z.infer<typeof ToolCallBlock>;

/** Part of a model's reply. `native` is what only the provider that wrote it understands, and goes back unchanged. */
export const Block = z
  .discriminatedUnion("type", [
    z.object({ type: z.literal("text"), text: z.string(), native: JsonObject.optional() }),
    z.object({
      type: z.literal("thinking"),
      text: z.string(),
      native: JsonObject.optional(),
      progress: z
        .literal(true)
        .optional()
        .describe("A note for the user on the call that follows. It streams as text."),
    }),
    ToolCallBlock,
    z.object({ type: z.literal("native"), native: JsonObject }),
  ])
  .meta({ id: "Block" });
export type Block = z.infer<typeof Block>;

/** Where the provider runs the code that sifts a search. `expiresAt` is in milliseconds since 1970. */
export const Container = z.object({ id: z.string(), expiresAt: z.number() });
export type Container = z.infer<typeof Container>;

/** Tokens. `input` counts only those that were neither read from the cache nor written to it. */
export const Usage = z
  .object({
    input: z.number(),
    output: z.number(),
    cacheRead: z.number(),
    cacheWrite: z.number(),
    estimated: z.literal(true).optional().describe("Hearth counted what the provider did not."),
  })
  .meta({ id: "Usage" });
export type Usage = z.infer<typeof Usage>;

export const Level = z.enum(["read", "write", "exec"]);
export type Level = z.infer<typeof Level>;

export const ToolCall = z.strictObject({ tool: z.string(), input: z.unknown().default({}) });
export type ToolCall = z.infer<typeof ToolCall>;

export const ToolInfo = z
  .object({
    name: z.string(),
    description: z.string(),
    inputSchema: JsonObject,
    usage: z.string().describe("Its name and fields in one line."),
    level: Level,
    kind: z.enum(["workspace", "hearth", "custom"]).describe("Works on the folder, is about Hearth, or is configured."),
  })
  .meta({ id: "ToolInfo" });
export type ToolInfo = z.infer<typeof ToolInfo>;

export const ToolResult = z
  .object({
    ok: z.boolean(),
    text: z.string().describe("What the model reads."),
    summary: z.string().describe("The call in one line."),
    outcome: z.string().describe("The result in a few words, or the start of the error."),
    ms: z.number(),
    diff: z.string().optional(),
    details: ToolDetails.optional().describe(
      "Absent in older logs, and where the call could not be prepared, unless it was `denied`.",
    ),
    images: z.array(Image).optional(),
    calls: z
      .array(
        z.object({
          ok: z.boolean(),
          summary: z.string(),
          outcome: z.string(),
          ms: z.number(),
          details: ToolDetails.optional(),
        }),
      )
      .optional()
      .describe("For a batch, how each of its calls ended."),
  })
  .meta({ id: "ToolResult" });
export type ToolResult = z.infer<typeof ToolResult>;
