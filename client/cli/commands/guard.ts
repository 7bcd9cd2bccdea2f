import { messageOf } from "../../../protocol/errors.ts";
import { defineCommand, EXIT } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { note, printJson } from "../io/output.ts";
import { readStdin } from "../io/stdin.ts";

const PATIENCE_MS = 1500;

export const command = defineCommand({
  usage: "hearth guard",
  details:
    "Claude Code's PreToolUse hook. It reads the event on stdin, and blocks a command that one of Hearth's ops does " +
    "better. In any doubt it prints nothing, which leaves the call to Claude Code's own permissions.",
  example: "hearth batch 'guard:cat README.md'",
  flags: {},
  words: [0, 0],
  async run() {
    const deadline = setTimeout(() => process.exit(EXIT.done), PATIENCE_MS);
    const reason = await objection().catch((error) => note(`Not judged: ${messageOf(error)}`));
    clearTimeout(deadline);
    // The decision is never "allow", which would skip the user's own prompt.
    const decision = { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: reason };
    if (reason) printJson({ hookSpecificOutput: decision });
    return EXIT.done;
  },
});

/** The daemon validates the event's fields, which spares this start the loading of zod. */
async function objection(): Promise<string | undefined> {
  const { hook_event_name: event, cwd: from, tool_name: tool, tool_input: input } = JSON.parse(await readStdin());
  if (event !== "PreToolUse") return undefined;
  const { blocks, reason } = await withHearth(
    (hearth) => hearth.call("guard/judge", { cwd: process.env.CLAUDE_PROJECT_DIR || from, from, tool, input }),
    { name: "guard", role: "agent", autoStart: false, reconnect: false },
  );
  return blocks ? reason : undefined;
}
