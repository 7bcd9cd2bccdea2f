import type { Prefix } from "../../protocol/content/prefix.ts";
import { memo } from "../../protocol/memo.ts";
import type { ProviderProfile } from "../../protocol/settings/provider-profile.ts";
import type { Message, ModelRequest } from "./common/provider.ts";
import { type Dialect, portableSchema } from "./portable-schema.ts";

const BRIDGE: Message = { role: "assistant", blocks: [{ type: "text", text: "I have the results." }] };

const PORTABLE = { grammar: portableIn("grammar"), openapi: portableIn("openapi") };

/** A request as the strictest server on its wire takes it. */
export function forWire(request: ModelRequest, { wire = "chat", server }: ProviderProfile): ModelRequest {
  const { prefix, messages, rawSchemas } = request;
  // llama.cpp puts every wire through the model's chat template.
  const mustAlternate = wire === "chat" || server === "llamacpp";
  return {
    ...request,
    prefix: rawSchemas ? prefix : PORTABLE[wire === "chat" ? "openapi" : "grammar"](prefix),
    messages: mustAlternate ? messages.flatMap(alternating) : messages,
  };
}

function portableIn(dialect: Dialect): (prefix: Prefix) => Prefix {
  return memo((prefix: Prefix) => ({
    ...prefix,
    tools: prefix.tools.map((tool) => ({ ...tool, inputSchema: portableSchema(tool.inputSchema, dialect) })),
  }));
}

/** Some chat templates, such as Mistral's, refuse a user's message straight after a tool's. */
function alternating(message: Message): Message[] {
  if (message.role !== "user") return [message];
  const results = message.parts.filter((part) => part.type === "result");
  const said = message.parts.filter((part) => part.type !== "result");
  // A tool's message holds only text, so the images of a result are said after it.
  const shown = results.flatMap(({ images }, index): typeof said =>
    images.length > 0
      ? [
          { type: "text", text: `From result ${index + 1}:` },
          ...images.map((image) => ({ type: "image" as const, image })),
        ]
      : [],
  );
  if (results.length === 0 || said.length + shown.length === 0) return [message];
  return [
    { role: "user", parts: results.map((result) => ({ ...result, images: [] })) },
    BRIDGE,
    { role: "user", parts: [...shown, ...said] },
  ];
}
