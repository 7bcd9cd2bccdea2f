import { expect, test } from "vitest";
import { startSession } from "../support/index.ts";

test("a Claude model is known however a gateway or a cloud spells it", async () => {
  const { model, hearth, session } = await startSession({ settings: { maxTokens: 100_000 } });
  model.respond(() => "ok");
  for (const [name, ...expected] of [
    ["anthropic/claude-haiku-4.5", undefined, 64_000, 200_000],
    ["us.anthropic.claude-haiku-4-5-20251001-v1:0", undefined, 64_000, 200_000],
    ["claude-haiku-4-5@20251001", undefined, 64_000, 200_000],
    ["anthropic/claude-4.5-haiku", undefined, 64_000, 200_000],
    ["claude-opus-4-20250514", undefined, 32_000, 200_000],
    ["anthropic.claude-3-5-haiku-20241022-v1:0", undefined, 8192, 200_000],
    ["anthropic/claude-opus-5.5", "adaptive", 100_000, 1_000_000],
  ]) {
    await hearth.call("session/update", { sessionId: session.id, settings: { model: name } });
    expect(await session.send("hi")).toMatchObject({ status: "completed" });
    const { body } = model.lastRequest;
    const { window } = await hearth.call("session/context", { sessionId: session.id });
    expect([body.model, body.thinking?.type, body.max_tokens, window]).toEqual([name, ...expected]);
  }
});
