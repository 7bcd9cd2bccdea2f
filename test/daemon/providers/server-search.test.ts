import { expect, test } from "vitest";
import { call, startHearth, startSession, until } from "../../support/index.ts";

const PAGE = "https://docs.example/wal";
const use = (id, more = {}) => ({
  type: "server_tool_use",
  id,
  name: "web_search",
  input: { query: `about ${id}` },
  ...more,
});
const hit = { type: "web_search_result", url: PAGE, title: "WAL", encrypted_content: "x" };
const result = (id, content: unknown = [hit, hit]) => ({ type: "web_search_tool_result", tool_use_id: id, content });
const cited = { type: "text", text: "Use WAL.", citations: [{ type: "web_search_result_location", url: PAGE }] };
const replies = (model) =>
  model.lastRequest.body.messages.filter(({ role }) => role === "assistant").flatMap(({ content }) => content);

test("searches show as lines, and citations go back as they came, or as text to another model", async () => {
  const h = await startHearth();
  const failed = result("b", { type: "web_search_tool_result_error", error_code: "max_uses_exceeded" });
  h.model.script(
    { native: [use("a")], stop: "pause_turn" },
    { native: [result("a"), use("b"), failed, cited] },
    "Two.",
    "Three.",
  );
  const { stdout, stderr } = await h.cli(["run", "--web", "search"]);
  expect(stdout).toBe("Use WAL.\n");
  expect(stderr).toContain(
    `✓ search about a · 2 results\n✗ search about b · failed: max_uses_exceeded\nSource: ${PAGE}\n`,
  );

  await h.cli(["run", "-c", "more"]);
  expect(replies(h.model)).toEqual([use("a"), result("a"), use("b"), failed, cited]);
  expect((await h.cli(["run", "-c", "-m", "claude-sonnet-5", "more"])).code).toBe(0);
  expect(replies(h.model).map(({ text }) => text)).toEqual([`Use WAL. (${PAGE})`, "Two."]);
});

test("a search that a cancel leaves without its result is not sent again", async () => {
  const { model, hearth, session, sessionId } = await startSession({ settings: { webSearch: true } });
  const inner = use("inner", { caller: { type: "code_execution_20260120", tool_id: "code" } });
  const native = [use("code", { name: "code_execution" }), inner, result("inner"), use("open")];
  const container = { id: "container_1", expires_at: "2999-01-01T00:00:00Z" };
  model.script(
    { thinking: "Search.", native, container, stop: "pause_turn" },
    { text: "Never.", hangAfter: 0 },
    "Went on.",
  );
  const first = session.send("search");
  await until(() => model.requests.length === 2);
  await hearth.call("session/cancel", { sessionId });
  expect((await first).status).toBe("cancelled");
  expect((await session.send("never mind")).text).toBe("Went on.");
  expect(model.lastRequest.body.messages).toHaveLength(1);
});

test("a search that waits for a tool's result is kept", async () => {
  const { model, session } = await startSession({ settings: { webSearch: true } });
  model.script({ native: [use("a")], ...call("list_dir") }, { native: [result("a")], text: "Found." });
  expect((await session.send("search")).text).toBe("Found.");
  expect(replies(model)[0]).toEqual(use("a"));
});
