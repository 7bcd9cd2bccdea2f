import { afterAll, beforeAll, expect, test } from "vitest";
import type { Hearth } from "../../client/sdk/index.ts";
import { Harness } from "../support/harness.ts";
import { call, ScriptedModel, YOLO } from "../support/index.ts";

const TEXT = "if one:\n\tsay('two')\nthree\nfour\n";
const EDITED = TEXT.replace("three", "3");
const FILES = { "a.txt": TEXT, "sub/inner.txt": "inside\n", "caf\u00e9.txt": "", "page.html": "<h1>Title</h1>" };

const edit = (old_string, new_string, more = {}) =>
  call("edit_file", { path: "a.txt", old_string, new_string, ...more });
const read = call("read_file", { path: "a.txt" });
const patch = (hunk) => `*** Begin Patch\n*** Update File: a.txt\n@@\n${hunk}\n*** End Patch`;
const PATCH = patch("-three\n+3");
const raw = (rawInput, stop?) => ({ calls: [{ tool: "bash", rawInput }], stop });
const multiEdit = {
  file_path: "a.txt",
  edits: [
    { old_string: "three", new_string: "drei" },
    { old_string: "drei", new_string: "3" },
  ],
};

/** `told` is in the request after `replies`, and `after` is what a.txt then holds. */
const row =
  (isRepaired) =>
  (slip, response, replies, told, after = TEXT) => ({
    slip,
    response,
    isRepaired,
    replies: [replies].flat(),
    told,
    after,
  });
const [repaired, answered] = [row(true), row(false)];

// biome-ignore format: a table reads best with one row a line
const SLIPS = [
  repaired("`Read` with `file_path`", "Runs as `read_file`", call("Read", { file_path: "a.txt" }), /3\tthree/),
  repaired("`Write`", "Runs as `write_file`", [read, call("Write", { file_path: "a.txt", content: EDITED })], /a\.txt/, EDITED),
  repaired("`Edit` with `old_str` and `new_str`", "Runs as `edit_file`", call("Edit", { file_path: "a.txt", old_str: "three", new_str: "3" }), /a\.txt/, EDITED),
  repaired("`MultiEdit`", "Runs as a batch of edits", call("MultiEdit", multiEdit), /a\.txt/, EDITED),
  repaired("`MultiEdit` inside a batch", "Its edits join the batch", call("batch", { calls: [{ tool: "MultiEdit", input: multiEdit }] }), /a\.txt/, EDITED),
  repaired("`Bash` with `description`", "Runs as `bash`", call("Bash", { command: "echo ran", description: "Say it", timeout: 60_000 }), /^ran/),
  repaired("`Bash` with `run_in_background`", "Starts a job", call("Bash", { command: "true", run_in_background: true, timeout: 30_000 }), /job 1/),
  repaired("`timeout: 30`", "Counts as seconds", call("bash", { command: "sleep 0.1; echo ran", timeout: 30 }), /^ran/),
  repaired("`Grep` with `-i`, `-n` and `-A`", "Runs as `grep`", call("Grep", { pattern: "THREE", "-i": true, "-n": true, "-A": 1, output_mode: "content" }), /three.*four/s),
  repaired("`Glob`", "Runs as `glob`", call("Glob", { pattern: "**/inner.*" }), /sub\/inner/),
  repaired("`LS`", "Runs as `list_dir`", call("LS", { path: "sub" }), /inner/),
  repaired("`TodoWrite`", "Runs as `update_plan`", call("TodoWrite", { todos: [{ content: "Look", status: "completed", activeForm: "Looking" }] }), /plan/),
  repaired("`Task`", "Runs as `spawn_agents`", [call("Task", { description: "Look", prompt: "Look.", subagent_type: "Explore" }), "Found."], /reader.*Found/s),
  repaired("`WebFetch` with `url` and `prompt`", "Runs as `read_docs`", call("WebFetch", { url: "page.html", prompt: "The title?" }), /# Title/),
  repaired("`exec_command` with `cmd` and `workdir`", "Runs in that folder", call("exec_command", { cmd: "cat inner.txt", workdir: "sub", yield_time_ms: 1000 }), /^inside/),
  repaired("`shell` with a list of words", "Each stays one word", call("shell", { command: ["echo", "a; $b"] }), /^a; \$b/),
  repaired("`apply_patch` in a here-document", "Runs as `apply_patch`", call("shell", { command: ["bash", "-lc", `apply_patch <<'EOF'\n${PATCH}\nEOF\n`], workdir: "." }), /a\.txt/, EDITED),
  repaired("`apply_patch` with `input`", "Taken as `patch`", call("apply_patch", { input: PATCH }), /a\.txt/, EDITED),
  repaired("Gemini's `replace`", "Runs as `edit_file`", call("replace", { file_path: "a.txt", old_string: "three", new_string: "3", instruction: "Use a digit" }), /a\.txt/, EDITED),
  repaired("opencode's `filePath` and `oldString`", "Runs as `edit_file`", call("edit", { filePath: "a.txt", oldString: "three", newString: "3" }), /a\.txt/, EDITED),
  repaired("`start_line` and `end_line`", "Those lines are read", call("read_file", { path: "a.txt", start_line: 3, end_line: 3 }), /^3\tthree\n(?!4\t)/),
  repaired('`"3"` for a number', "Taken as the number", call("read_file", { path: "a.txt", offset: "3" }), /^3\tthree/),
  repaired('`"true"` for a switch', "Taken as true", edit("o", "0", { replace_all: "true" }), /a\.txt/, TEXT.replaceAll("o", "0")),
  repaired("A list as JSON text", "Taken as the list", call("batch", { calls: JSON.stringify(read.calls) }), /three/),
  repaired("`null` for an optional field", "Left out", call("read_file", { path: "a.txt", limit: null }), /four/),
  answered("An extra that changes the meaning, such as `dry_run`", "Not run; the valid keys are listed", edit("three", "3", { dry_run: true }), /dry_run.*Valid keys: path, old_string/),
  answered("`path` and `file_path` that differ", "Not run", edit("three", "3", { file_path: "b.txt" }), /file_path.*Valid keys/),
  answered("A `workdir` that does not exist", "No part of the command runs", call("bash", { command: "true; rm a.txt", workdir: "gone" }), /gone/),
  answered("A misspelt tool", "The nearest names are offered", call("reed_file", { path: "a.txt" }), /Nearest: read_file/),
  answered("Arguments with a trailing comma", "Not run; the result says why", raw('{"command": "rm a.txt",}'), /not a valid JSON object/),
  answered("Arguments cut off by the output limit", "Not run; smaller calls are asked for", raw('{"command": "rm a.txt', "max_tokens"), /output limit/),
  repaired("`old_string` with other indentation", "Applied in the file's own", edit("if one:\n    say('two')", "if one:\n    say('2')"), /indentation/, TEXT.replace("two", "2")),
  repaired("`old_string` with trailing spaces", "Applied, and reported", edit("three  \nfour", "3\nfour"), /trailing/, EDITED),
  repaired("`old_string` with curly quotes", "Applied, and reported", edit("say(‘two’)", "say(‘2’)"), /quotes/, TEXT.replace("two", "2")),
  repaired("`old_string` with line numbers", "Applied without them", edit("3\tthree\n4\tfour", "3\t3\n4\tfour"), /line numbers/, EDITED),
  repaired("A patch with other indentation", "Applied in the file's own", call("apply_patch", { patch: patch(" if one:\n-    say('two')\n+    say('2')") }), /indentation/, TEXT.replace("two", "2")),
  answered("`old_string` that fits in several places", "Not applied", edit("o", "0"), /replace_all/),
  answered("An edit that was made already", "The result says so", [edit("three", "3"), edit("three", "3")], /Already applied/, EDITED),
  answered("`# ... rest unchanged ...` in place of content", "Not written", [read, call("write_file", { path: "a.txt", content: "if 1:\n# ... rest unchanged ...\n" })], /rest unchanged/),
  answered("`write_file` over a file never read", "Not written", call("write_file", { path: "a.txt", content: "new\n" }), /read/),
  answered("A path with a decomposed `é`", "The near name is offered", call("read_file", { path: "cafe\u0301.txt" }), /caf\u00e9\.txt/),
  answered("A path in the wrong folder", "The near path is offered", call("read_file", { path: "inner.txt" }), /sub\/inner\.txt/),
  answered("A regex that is not valid", "`literal` is suggested", call("grep", { pattern: "say(" }), /literal/),
  answered("An empty first reply", "One reminder", { text: [] }, /reply was empty/),
  answered("An empty reply after a tool", "One reminder", [read, { text: [] }], /reply was empty/),
  answered("A call written as `<tool_call>` text", "Asked for as a real call", '<tool_call>{"name": "bash", "arguments": {"command": "rm a.txt"}}</tool_call>', /as text/),
  answered("A call written as `<function=` text", "Asked for as a real call", "<function=bash>\n<parameter=command>rm a.txt</parameter>\n</function>", /as text/),
  answered("Stopping with the plan open", "One reminder", [call("update_plan", { plan: [{ step: "Mend", status: "pending" }] }), "Bye."], /open steps: Mend/),
  answered("The same failing call three times", "A warning", Array(3).fill(edit("absent", "x")), /in a loop/),
];

let h: Harness;
let hearth: Hearth;
beforeAll(async () => {
  h = new Harness(await ScriptedModel.start(), {});
  hearth = await h.connect();
});
afterAll(() => h.close());

test.each(SLIPS.map((slip, index) => [slip.slip, slip, `slip-${index}`]))("%s", async (_name, slip, folder) => {
  h.write(Object.fromEntries(Object.entries(FILES).map(([path, text]) => [`${folder}/${path}`, text])));
  const session = await hearth.createSession({ cwd: h.path(folder), settings: YOLO });
  const before = h.model.requests.length;
  const replies = [...slip.replies];
  h.model.respond(() => replies.shift() ?? "Done.");
  const { text } = await session.send("go");

  const { lastResults, lastText } =
    h.model.requests[before + slip.replies.length] ?? expect.fail("The model was not told.");
  expect([...lastResults.map((result) => result.text), lastText].join("\n")).toMatch(slip.told);
  const isSuccess = lastResults.length > 0 && lastResults.every(({ ok }) => ok) && lastText === "";
  expect(isSuccess).toBe(slip.isRepaired);
  expect(h.read(`${folder}/a.txt`)).toBe(slip.after);
  expect([text, h.model.requests.length - before]).toEqual(["Done.", slip.replies.length + 1]);
});

test("the generated page of slips matches their table", async () => {
  const page = [
    "# A model's slips",
    "",
    "Each of these is repaired, so that the call does what was meant, or answered, so that the model's next request says what",
    "went wrong. [How calls are read](model-calls.md) has the rules. This page is generated from the rows of",
    "`test/e2e/slips.test.ts`, which runs each through the daemon with a scripted model.",
    "",
    "| Slip | Outcome | What happens |",
    "|---|---|---|",
    ...SLIPS.map(
      ({ slip, isRepaired, response }) => `| ${slip} | ${isRepaired ? "Repaired" : "Answered"} | ${response} |`,
    ),
    "",
  ].join("\n");
  await expect(page, "The table has changed: run `npm run generate`").toMatchFileSnapshot(
    "../../docs/reference/slips.md",
  );
});
