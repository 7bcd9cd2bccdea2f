import type { Imported } from "../../../protocol/methods/logs.ts";
import { plural } from "../../../protocol/text.ts";
import { defineCommand, EXIT } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { shortId } from "../../display/format.ts";
import { withProgress } from "../io/log-progress.ts";
import { complain, note, print, printJson, warn } from "../io/output.ts";

const OUTCOMES: Record<Imported["outcome"], string> = {
  added: "added",
  updated: "brought up to date",
  branched: "added beside an earlier state",
  unchanged: "unchanged",
  skipped: "skipped (empty, deleted here, or written by Hearth)",
  failed: "failed",
};

export const command = defineCommand({
  usage: "hearth import",
  details:
    "Looks in ~/.claude and ~/.codex, or in CLAUDE_CONFIG_DIR and CODEX_HOME, and changes nothing there. " +
    "Run it again at any time: it takes only what is new. For one file, use `hearth resume FILE`.",
  example: "hearth import && hearth sessions parser",
  flags: { json: { about: "Print what became of each log as JSON" } },
  words: [0, 0],
  async run(_words, { json }) {
    const result = await withHearth(({ logs }) => withProgress((options) => logs.loadAll(options)));
    const { logs } = result;
    for (const { path, outcome, sessionId = "", warnings, error } of logs) {
      for (const warning of warnings) warn(warning);
      if (outcome === "branched") note(`${path} is now ${shortId(sessionId)}. Its earlier session is kept as well.`);
      if (error) complain(error.includes(path) ? error : `${path}: ${error}`);
    }
    const counts = Object.entries(OUTCOMES).flatMap(([outcome, words]) => {
      const { length } = logs.filter((log) => log.outcome === outcome);
      return length > 0 ? `${length} ${words}` : [];
    });
    if (json) printJson(result);
    else if (logs.length > 0) print(`${plural(logs.length, "log")}: ${counts.join(", ")}.`);
    else
      print("Found no sessions of Claude Code or Codex. If they are elsewhere, set CLAUDE_CONFIG_DIR or CODEX_HOME.");
    return logs.some(({ outcome }) => outcome === "failed") ? EXIT.failed : EXIT.done;
  },
});
