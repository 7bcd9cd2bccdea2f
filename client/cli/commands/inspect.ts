import { defineCommand, EXIT } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { contentRows, countsLine, factTable, toolSection, unreadableSection } from "../../display/log-report.ts";
import { withProgress } from "../io/log-progress.ts";
import { print, printJson } from "../io/output.ts";

export const command = defineCommand({
  usage: "hearth inspect FILE",
  details: "Reads a log of Claude Code, Codex or Hearth, and stores nothing. It needs no key.",
  example: "hearth inspect ~/.claude/projects/-home-me-app/9b9616c0-43c6-4124-9c40-07890216632f.jsonl",
  flags: { json: { about: "Print every count as JSON" } },
  words: [1, 1],
  async run([file = ""], { json }) {
    const log = await withHearth(({ logs }) => withProgress((options) => logs.inspect(file, options)));
    if (json) {
      printJson(log);
      return EXIT.done;
    }
    const facts = factTable([
      ["Format", [log.format, log.version].filter(Boolean).join(" ")],
      ["Session", log.sourceId],
      ["Title", log.title],
      ["Folder", log.cwd],
      ["Started", log.startedAt ? new Date(log.startedAt).toLocaleString() : undefined],
      ...contentRows(log),
      ["Sub-agents", log.subAgents ? String(log.subAgents) : undefined],
      ["Left out", countsLine(log.records.leftOut)],
      ["Unknown records", countsLine(log.records.unknown)],
      ["Unknown fields", countsLine(log.fields.unknown)],
      ["Bridged lines", log.bridged.length > 0 ? `${log.bridged.join(", ")} (the parent is absent)` : undefined],
    ]);
    print([facts, ...toolSection(log), ...unreadableSection(log, false)].join("\n\n"));
    return EXIT.done;
  },
});
