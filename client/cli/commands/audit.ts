import { resolve } from "node:path";
import { defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import {
  contentRows,
  countsLine,
  factTable,
  fateSections,
  toolSection,
  unreadableSection,
} from "../../display/log-report.ts";
import { withProgress } from "../io/log-progress.ts";
import { complain, print, printJson } from "../io/output.ts";

const FORMATS = ["claude-code", "codex", "hearth"] as const;

export const command = defineCommand({
  usage: "hearth audit DIR",
  details:
    "Reads every .jsonl file below DIR, and counts the records and fields that Hearth carries over, " +
    "leaves out on purpose and does not know. It stores nothing.",
  example: "hearth audit ~/.codex/sessions",
  flags: {
    format: { value: "FORMAT", about: `Only logs of this format: ${FORMATS.join(", ")}` },
    json: { about: "Print the counts as JSON" },
  },
  words: [1, 1],
  async run([folder = ""], flags) {
    const format = FORMATS.find((name) => name === flags.format);
    if (flags.format !== undefined && !format) throw new UsageError(`--format must be one of ${FORMATS.join(", ")}.`);
    const audit = await withHearth(({ logs }) => withProgress((options) => logs.audit(folder, { ...options, format })));
    const found = countsLine(audit.formats);
    if (flags.json) printJson(audit);
    else if (found) {
      const facts = factTable([
        ["Logs", found],
        ["Other files", audit.otherFiles ? String(audit.otherFiles) : undefined],
        ...contentRows(audit),
      ]);
      const fates = [...fateSections("Records", audit.records), ...fateSections("Fields", audit.fields)];
      print([facts, ...toolSection(audit), ...fates, ...unreadableSection(audit, true)].join("\n\n"));
    }
    for (const { path, error } of audit.failures) complain(error.includes(path) ? error : `${path}: ${error}`);
    if (!found) complain(`No ${format ?? "session"} log was read below ${resolve(folder)}.`);
    return found && audit.failures.length === 0 ? EXIT.done : EXIT.failed;
  },
});
