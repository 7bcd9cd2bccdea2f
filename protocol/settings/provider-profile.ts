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
      .describe("`effort` is sent as the nearest of these, rounded down. None by default."),
    takesTemperature: z.boolean().describe("False keeps `temperature` out of requests."),
    takesImages: z.boolean().describe("False sends a note in place of each image."),
    maxOutputTokens: z
      .int()
      .positive()
      .describe("Caps `maxTokens`. If unset, a limit is sent only when you change `maxTokens`."),
    usualOutputTokens: z.int().positive().describe("The limit that is sent while `maxTokens` is at its default."),
    thinks: z.boolean().describe("True asks for the model's thinking on the `ollama` wire."),
    maxTokensField: z
      .enum(["max_tokens", "max_completion_tokens"])
      .describe("The chat wire's name for the output limit; `max_tokens` by default."),
    returnReasoning: z.boolean().describe("True sends `reasoning_content` back with each reply."),
    promptCacheKey: z.boolean().describe("True sends a hash of the system prompt and tools as `prompt_cache_key`."),
    streamUsage: z.boolean().describe("False keeps `stream_options` out of requests."),
    callIdLength: z.int().min(9).max(40).describe("Call ids are sent as this many letters and digits."),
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
      .describe("The format that the server speaks; `chat` by default."),
    server: LocalServerKind.describe("The local server's program, whose own API then says what each model takes."),
    cloud: z.enum(["bedrock", "vertex", "foundry", "azure"]).describe("The cloud whose SDK signs the requests."),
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
    baseURL: HttpUrl.describe("The server's address."),
    apiKey: z.string().trim().min(1).describe("The key that `hearth login` saved."),
    keyVariable: z.string().min(1).describe("The environment variable that holds the key."),
    model: z.string().min(1).describe("Used when no model is chosen."),
    listsModelsPublicly: z.boolean().describe("The list of models needs no key, so `login` asks for a few tokens."),
    contextWindow: z.int().positive().describe("Outweighs the setting of that name, for this provider alone."),
    headers: z.record(z.string(), z.string()).describe("More headers for each request."),
    temperature: z.number().min(0).max(2).describe("The sampling temperature."),
    ...Quirks.shape,
    byModel: z.record(z.string(), Quirks).describe("Quirks by the start of a model's name. A longer match wins."),
  })
  .partial()
  .meta({ id: "ProviderProfile" });
export type ProviderProfile = z.infer<typeof ProviderProfile>;
