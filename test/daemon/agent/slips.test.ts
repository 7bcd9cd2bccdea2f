import { expect, test } from "vitest";
import { isWrittenCall } from "../../../daemon/agent/checks/written-call.ts";
import { isTestRun } from "../../../daemon/agent/history/commands.ts";
import { call, ofType, startSession, YOLO } from "../../support/index.ts";

const EMPTY = { text: [] };
const JSON_CALL = '{"name": "bash", "arguments": {"command": "ls"}}';
const WRITTEN = `<tool_call>\n${JSON_CALL}\n</tool_call>`;
const FILES = { "a.txt": "v0\n", "test.sh": "exit 1\n" };
const TESTS = call("bash", { command: "sh test.sh" });
const plan = (status) => call("update_plan", { plan: [{ step: "Mend it", status }] });
const edit = (from, to) => call("edit_file", { path: "a.txt", old_string: `v${from}`, new_string: `v${to}` });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();
const READ = call("read_file", { path: "a.txt" });
const MISSING = call("read_file", { path: "missing" });

/** Each case is the model's whole script, the topics that it is told of, and what stops it. */
async function check(cases) {
  const { h, model, hearth } = await startSession();
  for (const [name, script, topics, stoppedBy, settings] of cases) {
    h.write(FILES);
    const session = await hearth.createSession({ cwd: h.project, settings: { ...YOLO, ...settings } });
    model.script(...script);
    await session.send("Go.");
    const events = await h.events(session.id);
    const replies = ofType(events, "assistant.message");
    const told = ofType(events, "context.added").filter(({ seq }) => seq > replies[0].seq);
    const [{ status, ...ended }] = ofType(events, "turn.ended");
    expect([replies.length, told.map(({ topic }) => topic), status, ended.stoppedBy], name).toEqual([
      script.length,
      topics,
      stoppedBy ? "stopped" : "completed",
      stoppedBy,
    ]);
  }
}

test("a model that quits is reminded once, and one that stops properly is not", () =>
  check([
    ["proper", [plan("pending"), READ, TESTS, edit(0, 1), plan("completed"), "Done."], []],
    ["empty", [EMPTY, "Done."], ["empty reply"]],
    ["empty after a tool, twice", [READ, EMPTY, EMPTY], ["empty reply"], "noAnswer"],
    ["written", [WRITTEN, READ, "Done."], ["written call"]],
    ["written twice", [WRITTEN, JSON_CALL], ["written call"], "noAnswer"],
    ["open plan", [plan("in_progress"), "Done.", "It is blocked."], ["open plan"]],
    ["a plan in plan mode", [plan("pending"), "So."], [], undefined, { mode: "plan", autoApprove: false }],
    ["failed tests", [TESTS, READ, "Done.", TESTS, "They fail."], ["failed tests"]],
    ["in a batch", [call("batch", { calls: TESTS.calls }), "Done.", "They fail."], ["failed tests"]],
    ["another failure", [call("bash", { command: "grep pytest a.txt" }), "None."], []],
  ]));

test("a loop is warned of and stopped, and honest work is not", () =>
  check([
    ["one failure", times(8, () => MISSING), ["loop"], "loop"],
    ["heeded", [...times(3, () => MISSING), "It is missing."], ["loop"]],
    ["back and forth", [READ, ...times(8, () => [edit(0, 1), edit(1, 0)])], ["loop"], "loop"],
    ["a cycle", times(8, () => [READ, call("list_dir")]), ["loop"], "loop"],
    ["honest", [READ, ...times(9, (index) => [TESTS, edit(index, index + 1)]), "Done."], []],
    ["polling", [...times(9, () => call("bash", { command: "sleep 0; false" })), "Not up."], []],
    ["the limit", [READ, edit(0, 1), edit(1, 2)], ["iteration limit"], "maxIterations", { maxIterations: 3 }],
  ]));

test("a call that is written out is told from one that is explained", () => {
  const isCall = (text) => isWrittenCall(text, ["bash"]);
  const calls = [
    WRITTEN,
    "<function=bash>\n<parameter=command>ls",
    `I will look.\n${JSON_CALL}`,
    `\`\`\`json\n${JSON_CALL}\n\`\`\``,
  ];
  const prose = [
    `Qwen writes:\n\`\`\`\n${WRITTEN}\n\`\`\``,
    "Parse `<tool_call>{` first.",
    "The <tool_call> tag opens it.",
    '{"name": "Ada", "input": 1}',
    "[null]",
  ];
  expect([...calls, ...prose].filter(isCall)).toEqual(calls);
});

test("a test run is known by its program", () => {
  const isRun = (command) => isTestRun({ ok: false, summary: `$ ${command}`, details: { ending: "exited" } });
  const runs = [
    "npm run test:unit",
    "cd a && CI=1 .venv/bin/python -m pytest -q | tail",
    "go test ./...",
    "node --test",
    "./run_tests.sh",
  ];
  const others = ["cat tests.py", "test -f a", "npm install jest", "ls node_modules/vitest", "grep pytest a"];
  expect([...runs, ...others].filter(isRun)).toEqual(runs);
});
