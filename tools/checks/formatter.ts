import { isUtf8 } from "node:buffer";
import { oneLine } from "../../protocol/text.ts";
import type { Place } from "../folder.ts";
import type { Project } from "../project.ts";
import { findShell } from "../system-shell.ts";
import { formOf, isBinary } from "../text/encoding.ts";
import type { Report } from "./check.ts";
import { type FileCommand, fileCommands } from "./file-command.ts";
import type { CheckHost } from "./host.ts";
import { syntaxCheck } from "./syntax.ts";

const LEFT_INPUT_UNREAD = 86;

export interface Formatting {
  appliesTo(place: Place): boolean;
  /** Passes content through each formatter of its file, and writes nothing. A formatter that fails changes nothing. */
  apply(place: Place, bytes: Buffer): Promise<{ formatted: Buffer; reports: Report[] }>;
}

export async function formattingOf(project: Project, host: CheckHost): Promise<Formatting> {
  const formatters = await fileCommands("formatters", project, host);
  return {
    appliesTo: (place) => formatters.some(({ appliesTo }) => appliesTo(place)),
    async apply(place, bytes) {
      const reports: Report[] = [];
      let formatted = bytes;
      for (const formatter of formatters.filter(({ appliesTo }) => appliesTo(place))) {
        const result = await filter(formatter, place, formatted, host);
        const outcome = typeof result === "string" ? ({ status: "skipped", reason: result } as const) : OK;
        reports.push({ name: formatter.entry.name, place, outcome });
        if (typeof result !== "string") formatted = result;
      }
      return { formatted, reports };
    },
  };
}

const OK = { status: "ok" } as const;

/** The formatted content, or the reason that there is none. */
async function filter(
  { entry, run }: FileCommand<"formatters">,
  place: Place,
  bytes: Buffer,
  host: CheckHost,
): Promise<Buffer | string> {
  if (!isUtf8(bytes) || isBinary(bytes)) return "it is not UTF-8 text";
  const { mark } = formOf(bytes);
  const stdin = bytes.subarray(mark.length);
  if (stdin.length === 0) return bytes;
  const command = findShell(host.env).name === "PowerShell" ? entry.command : failingIfInputIsLeft(entry.command);
  const result = await run(place, { command, stdin });
  if ("skipped" in result) return result.skipped;
  if (result.code === LEFT_INPUT_UNREAD) return "it did not read its input. A formatter must filter stdin to stdout";
  if (result.code !== 0)
    return `it failed with exit code ${result.code} (${oneLine(result.stderr || result.stdout, 300)})`;
  if (result.stdout.trim() === "" && stdin.toString().trim() !== "") return "it printed nothing";

  const formatted = Buffer.concat([mark, Buffer.from(result.stdout)]);
  const isBroken = async (content: Buffer): Promise<boolean> =>
    (await syntaxCheck.run({ place, bytes: content, earlier: bytes })).status === "finding";
  const hasBroken = !formatted.equals(bytes) && (await isBroken(formatted)) && !(await isBroken(bytes));
  return hasBroken ? "what it printed does not parse" : formatted;
}

/**
 * A command that reads the file rather than stdin prints the old content, or a message, which would replace the edit.
 */
function failingIfInputIsLeft(command: string): string {
  return `(\n${command}\n) || exit\nif IFS= read -r rest || [ -n "$rest" ]; then exit ${LEFT_INPUT_UNREAD}; fi`;
}
