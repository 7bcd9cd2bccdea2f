import { createReadStream, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { plural, singleQuoted } from "../../../protocol/text.ts";
import { defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { printable, printableLine } from "../../display/printable.ts";
import type { ExportOptions, Result } from "../../sdk/index.ts";
import { withProgress } from "../io/log-progress.ts";
import { note, print, warn } from "../io/output.ts";

const FORMATS = ["claude-code", "codex", "hearth", "markdown"] as const;
const RESUME_COMMANDS: Record<string, string> = { "claude-code": "claude --resume", codex: "codex resume" };

export const command = defineCommand({
  usage: "hearth convert FILE|ID --to FORMAT [-o OUT | --place]",
  details: "Without -o or --place, the result goes to stdout. No file is ever overwritten.",
  example: "hearth convert 3fa8 --to codex --place",
  flags: {
    to: { value: "FORMAT", about: FORMATS.join(", ") },
    out: { short: "o", value: "OUT", about: "Write to this new file" },
    place: { about: "Put it where the other tool finds it, and print the command that resumes it" },
    "session-id": { value: "UUID", about: "The session's id in the new log" },
  },
  words: [1, 1],
  async run([source = ""], { to: typed, out, place, "session-id": exportId }) {
    const to = FORMATS.find((name) => name === typed);
    if (!to) throw new UsageError(`--to must be one of ${FORMATS.join(", ")}.`);
    if (out === "") throw new UsageError("-o needs a file's name.");
    if (place && out) throw new UsageError("Give -o or --place, not both.");
    if (place && !RESUME_COMMANDS[to]) throw new UsageError("--place needs --to claude-code or --to codex.");
    if (exportId !== undefined && !/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(exportId))
      throw new UsageError("--session-id must be a UUID, since Claude Code and Codex resume no other.");
    const options = { to, out, place, exportId };
    if (!place && (!out || out === "-")) return toStdout(source, options);

    const result = await convert(source, options);
    note(`Wrote ${printableLine(result.path)}`);
    const more = result.subAgentFiles ?? [];
    if (more[0]) note(`Sub-agents: ${plural(more.length, "file")} in ${printableLine(dirname(more[0]))}`);
    if (place) {
      if (result.cwd && !existsSync(result.cwd))
        warn(`The session's folder ${printableLine(result.cwd)} is not here. Restore it before you run this command.`);
      const folder = result.cwd ? `cd ${singleQuoted(result.cwd)} && ` : "";
      print(printableLine(`${folder}${RESUME_COMMANDS[to]} ${result.exportId}`));
    }
    return EXIT.done;
  },
});

async function convert(source: string, options: ExportOptions): Promise<Result<"log/export">> {
  const isId = /^[\da-f]+$/.test(source) && !existsSync(source);
  const result = await withHearth(({ logs }) =>
    withProgress((progress) => logs[isId ? "save" : "convert"](source, { ...options, ...progress })),
  );
  for (const warning of result.warnings) warn(warning);
  if (result.leftOut?.length) note(printableLine(`Left out: ${result.leftOut.join("; ")}.`));
  return result;
}

/** By way of a file, so that an export which fails prints nothing. */
async function toStdout(source: string, options: ExportOptions): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), "hearth-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  process.on("SIGINT", () => process.exit(EXIT.interrupted));
  const { path } = await convert(source, { ...options, out: join(folder, "export"), oneFile: true });
  const text = createReadStream(path, "utf8");
  await pipeline(process.stdout.isTTY ? text.map(printable) : text, process.stdout, { end: false });
  return EXIT.done;
}
