// Ollama's own streaming chat API.
import { apiKeyOf } from "./anthropic-wire.ts";
import { countsOf, type Entry, historyOf, newId } from "./openai-wire.ts";
import { grammarFaults } from "./schema-referee.ts";
import type { Frame, Json, Reply, Wire } from "./script.ts";

const SENDERS: Record<string, Entry["from"]> = { user: "user", assistant: "model", tool: "tool" };

export function ollamaWire(): Wire {
  return {
    path: "/api/chat",
    contentType: "application/x-ndjson",
    errorBody: ({ message = "A scripted error" }) => ({ error: message }),
    referee: ({ body }) => [...faultsOf(body)][0],
    stream: (reply) => (reply.events ?? [...linesOf(reply)]).map(frameOf),
    read(body, headers) {
      const [system, ...messages] = body.messages;
      const entries = messages.map(({ role, content, tool_call_id: callId }: Json) => {
        return { from: SENDERS[role], content, callId };
      });
      return {
        model: body.model,
        apiKey: apiKeyOf(headers),
        system: system.content,
        tools: body.tools.map((tool: Json) => tool.function.name),
        ...historyOf(entries),
      };
    },
  };
}

function* faultsOf({ truncate, options, tools, messages }: Json): Generator<string> {
  // The real server takes such a request, which is worse.
  if (truncate !== false || !options?.num_ctx) yield "This prompt would be cut in silence.";
  for (const tool of tools) yield* grammarFaults(tool.function.parameters);
  for (const { content, tool_calls: calls = [] } of messages) {
    if (typeof content !== "string") yield "json: cannot unmarshal array into Go struct field of type string";
    if (calls.some((call: Json) => typeof call.function.arguments !== "object")) yield "arguments must be an object";
  }
}

function frameOf(line: Json): Frame {
  return { text: `${JSON.stringify(line)}\n`, isDelta: line.done === false };
}

function* linesOf(reply: Reply): Generator<Json> {
  const part = (fields: Json) => ({ message: { role: "assistant", content: "", ...fields }, done: false });
  for (const thinking of [reply.thinking ?? []].flat()) yield part({ thinking });
  for (const content of [reply.text ?? []].flat()) yield part({ content });
  for (const { tool, input = {}, id = newId("call") } of reply.calls ?? []) {
    yield part({ tool_calls: [{ id, function: { name: tool, arguments: input } }] });
  }
  if (reply.streamError) return yield { error: reply.streamError.message };
  const { prompt, output } = countsOf(reply);
  const reason = reply.stop === "max_tokens" ? "length" : "stop";
  yield { ...part({}), done: true, done_reason: reason, prompt_eval_count: prompt, eval_count: output };
}
