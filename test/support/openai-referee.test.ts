import { expect, test } from "vitest";
import { chatRefusal, encrypt, responsesRefusal } from "./openai-referee.ts";

const user = { role: "user", content: "hi" };

test("the chat referee refuses each broken rule", () => {
  const calling = (id) => ({ role: "assistant", tool_calls: [{ id, function: { name: "f", arguments: "{}" } }] });
  const result = (id, content = "ok") => ({ role: "tool", tool_call_id: id, content });
  const refusal = (...messages) => chatRefusal({ model: "m", messages });
  expect(refusal(user, calling("a"), result("a"))).toBeUndefined();
  expect(refusal(user, calling("a"), user, result("a"))).toContain("did not have response");
  expect(refusal(user, result("a"))).toContain("preceding call");
  expect(refusal(user, calling(1), result(1))).toContain("Invalid call id");
  expect(refusal(user, calling("a"), result("a"), calling("a"), result("a"))).toContain("Duplicate");
  expect(refusal(user, calling("a"), result("a", [{ type: "image_url" }]))).toContain("not allowed");
  expect(refusal(user, { role: "assistant", content: null })).toContain("empty content");
  expect(refusal({ role: "user", content: "\ud83d" })).toContain("could not parse");
  expect(chatRefusal({ model: "gpt-5", messages: [user], temperature: 1 })).toContain("temperature");
});

test("the Responses referee refuses each broken rule", () => {
  const call = { type: "function_call", call_id: "a", name: "f", arguments: "{}" };
  const output = { type: "function_call_output", call_id: "a", output: "ok" };
  const reasoning = (model) => ({ type: "reasoning", summary: [], encrypted_content: model && encrypt(model, "") });
  const refusal = (...input) => responsesRefusal({ model: "m", store: false, input });
  expect(refusal(user, reasoning("m"), call, output)).toBeUndefined();
  expect(refusal(user, call)).toContain("No tool output");
  expect(refusal(user, output)).toContain("No tool call");
  expect(refusal(user, reasoning(), call, output)).toContain("not persisted");
  expect(refusal(user, reasoning("other"), call, output)).toContain("could not be verified");
  expect(refusal(user, reasoning("m"), user)).toContain("following item");
  expect(refusal({ type: "message", role: "assistant", content: [{ type: "input_text", text: "a" }] })).toContain(
    "not allowed",
  );
});
