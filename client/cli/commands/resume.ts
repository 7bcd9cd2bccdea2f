import { existsSync } from "node:fs";
import { ANY_NUMBER, defineCommand, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { RUN_FLAGS } from "../../args/run-flags.ts";
import { sessionSettings, turnEnv } from "../../args/turn-flags.ts";
import { shortId } from "../../display/format.ts";
import { printableLine } from "../../display/printable.ts";
import { withProgress } from "../io/log-progress.ts";
import { errorStyle, note, warn } from "../io/output.ts";
import { runPrompt } from "./run.ts";

const { session: _session, continue: _continue, steer: _steer, ...FLAGS } = RUN_FLAGS;

export const command = defineCommand({
  usage: "hearth resume [FLAGS] FILE [PROMPT...]",
  details:
    "Imports a log of Claude Code, Codex or Hearth, and goes on in the log's own folder, on your model. " +
    "With no prompt it opens the chat. For a session that Hearth has, use `hearth attach ID`.",
  example: 'hearth resume session.jsonl -m gpt-5 --provider openai "now add the tests"',
  flags: FLAGS,
  words: [0, ANY_NUMBER],
  async run([file, ...words], flags) {
    if (!file) throw new UsageError("Give a log file. To pick up a session that Hearth has: hearth attach [ID]");
    if (/^[\da-f-]{4,}$/.test(file) && !existsSync(file))
      throw new Error(`There is no file ${file}. To go on with a session that Hearth has: hearth -s ${file} [PROMPT]`);
    sessionSettings(flags);
    turnEnv(flags);
    const session = await withHearth(async (hearth) => {
      const { sessionId, outcome, warnings } = await withProgress((options) => hearth.logs.load(file, options));
      for (const warning of warnings) warn(warning);
      if (outcome === "branched") note("This log has grown apart from its earlier session, which is kept as well.");
      const cwd = flags.cwd ?? (await hearth.call("session/get", { sessionId })).cwd;
      const state = outcome === "unchanged" ? "Already here as" : "Imported as";
      note(errorStyle.dim(`${state} session ${shortId(sessionId)}, working in ${printableLine(cwd)}`));
      // A turn says so itself, but a chat should know before its first one.
      if (words.length === 0 && !existsSync(cwd)) warn("That folder is gone. To work in another, add -C DIR.");
      return sessionId;
    });
    return runPrompt(words, { ...flags, session });
  },
});
