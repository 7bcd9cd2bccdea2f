import * as z from "zod";
import { JsonObject } from "../content/content.ts";

export const HttpUrl = z.url({ protocol: /^https?$/, error: "give a URL that starts with http:// or https://" });

export const LocalServerKind = z.enum(["ollama", "llamacpp", "lmstudio"]);
export type LocalServerKind = z.infer<typeof LocalServerKind>;

/** How one OpenAI-compatible server, or one of its models, differs from the next. */
export const Quirks = z
  .strictObject({
    efforts: z
      .array(z.enum(["low", "medium", "high", "xhigh", "max"]))
      .describe("The reasoning efforts that it takes; none by default."),
    takesTemperature: z.boolean().describe("False keeps `temperature` out of requests."),
    takesImages: z.boolean().describe("False sends a note in place of each image."),
    maxOutputTokens: z.int().positive().describe("The longest reply that may be asked for."),
    usualOutputTokens: z.int().positive().describe("The limit that is sent while `maxTokens` is at its default."),
    thinks: z.boolean().describe("Ollama is asked for the model's thinking."),
    maxTokensField: z.enum(["max_tokens", "max_completion_tokens"]).describe("What chat calls the output limit."),
    returnReasoning: z.boolean().describe("It demands `reasoning_content` back."),
    promptCacheKey: z.boolean().describe("It takes `prompt_cache_key`."),
    streamUsage: z.boolean().describe("False keeps `stream_options` out of requests."),
    callIdLength: z.int().min(9).max(40).describe("It takes only call ids of so many letters and digits."),
    foreignCallContent: JsonObject.describe("The `extra_content` of a call that another model made."),
    extraBody: JsonObject.describe("More fields for each request. They replace Hearth's own."),
  })
  .partial()
  .meta({ id: "Quirks" });
export type Quirks = z.infer<typeof Quirks>;

/** All that Hearth knows of one provider. The built-in ones are data of this shape too. */
export const ProviderProfile = z
  .strictObject({
    wire: z
      .enum(["anthropic", "chat", "responses", "ollama"])
      .describe("The format that it speaks; `chat` by default."),
    server: LocalServerKind.describe("The program that serves it, whose own API then says what each model takes."),
    cloud: z.enum(["bedrock", "vertex", "foundry", "azure"]).describe("The cloud whose SDK signs its requests."),
    region: z
      .string()
      .regex(/^[a-z\d-]+$/, "give a region such as us-east-1")
      .describe("On Bedrock and Vertex."),
    project: z
      .string()
      .regex(/^[\w.:-]+$/, "give a project's id")
      .describe("On Vertex."),
    resource: z
      .string()
      .regex(/^[\w-]+$/, "give the resource's name alone")
      .describe("On Foundry and Azure."),
    baseURL: HttpUrl,
    apiKey: z.string().trim().min(1),
    keyVariable: z.string().min(1).describe("The environment variable that holds its key."),
    model: z.string().min(1).describe("Used when no model is chosen."),
    listsModelsPublicly: z.boolean().describe("Its list of models needs no key, so `login` asks for a few tokens."),
    contextWindow: z.int().positive().describe("Outweighs the setting of that name, for this provider alone."),
    headers: z.record(z.string(), z.string()),
    temperature: z.number().min(0).max(2),
    ...Quirks.shape,
    byModel: z.record(z.string(), Quirks).describe("Quirks by the start of a model's name. A longer match wins."),
  })
  .partial()
  .meta({ id: "ProviderProfile" });
export type ProviderProfile = z.infer<typeof ProviderProfile>;
