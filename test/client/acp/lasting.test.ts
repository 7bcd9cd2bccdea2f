import { expect, test } from "vitest";
import { CHECK, FILES, write } from "../../daemon/goals/goal-rig.ts";
import { startHearth, until } from "../../support/index.ts";
import { startEditor } from "./editor.ts";

test("an editor sets a goal, answers for an agent's check, and sees a watch's turn and a sleep", async () => {
  const h = await startHearth({ files: FILES });
  const editor = await startEditor(h);
  const { sessionId } = await editor.create();
  h.model.script("It works.", write("fixed"), "Done.");
  await expect(editor.prompt(sessionId, `/until ${CHECK}`)).rejects.toThrow("then the task");
  expect(await editor.prompt(sessionId, `/until --tries 2 ${CHECK}\nFix it.`)).toEqual({ stopReason: "end_turn" });
  const cards = editor.updates("tool_call").filter(({ title }) => title.startsWith("Checking"));
  const ends = cards.map((card) =>
    editor.updates("tool_call_update").findLast(({ toolCallId }) => toolCallId === card.toolCallId),
  );
  expect(ends.map(({ status }) => status)).toEqual(["failed", "completed"]);
  expect(ends[0].content[0].content.text).toContain("not ok: broken");
  expect(editor.text()).toMatch(/at most 2 tries.*Goal met: sh check.sh/s);

  h.model.script("Nothing to do.");
  const agent = await h.connect({ role: "agent" });
  const own = await agent.createSession({ cwd: h.project });
  await editor.load(own.id);
  await agent.call("session/prompt", {
    sessionId: own.id,
    text: "Go.",
    until: { command: "touch checked" },
    unattended: "wait",
  });
  await until(() => editor.text().includes("Goal met: touch checked"));
  const asked = editor.requests.at(-1).params.toolCall;
  expect(asked.title).toContain("touch checked");
  expect(editor.updates("tool_call").map(({ toolCallId }) => toolCallId)).toContain(asked.toolCallId);

  h.model.script({ error: { status: 429, headers: { "retry-after": "7200" } } });
  await (await h.connect()).call("watch/add", { sessionId, text: "Look around.", on: { seconds: 0 } });
  await until(() => /From a watch:.*Look around\..*Sleeping until/s.test(editor.text()));
  expect(editor.text("user_message_chunk")).not.toContain("Look around.");
});
