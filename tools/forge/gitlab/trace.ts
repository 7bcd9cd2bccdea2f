// A job's log as GitLab Runner writes it: in sections, in colour, and perhaps with a time stamp on each line.
import { stripVTControlCharacters } from "node:util";
import type { Job } from "../api/forge.ts";

/** A stamp that ends in `+` continues the line before it. */
const CONTINUATION = /\n\d{4}-\d\d-\d\dT[\d:.]+Z [\da-f]{2}[OE]\+/g;
const STAMP = /^\d{4}-\d\d-\d\dT[\d:.]+Z [\da-f]{2}[OE] /;
const MARKER = /section_(start|end):\d+:([\w.-]+)(?:\[[^\]]*\])?\r?/g;
/** The runner echoes each command in bold green, which sets it apart from output that starts with a dollar sign. */
const ECHO = "\u001b[32;1m$ ";
const RUNNER_SECTION =
  /^(?:resolve_secrets|prepare_\w+|get_sources|restore_cache|download_artifacts|step_\w+|build_script|after_script|archive_cache\w*|upload_artifacts\w*|cleanup_file_variables)$/;
/** These run after a failure too. */
const AFTERMATH = /^(?:after_script|\w+_on_failure|cleanup_file_variables)$/;

interface Line {
  text: string;
  /** Absent between the runner's sections. */
  section?: string;
  isCommand: boolean;
}

function linesOf(trace: string): Line[] {
  let section: string | undefined;
  return trace
    .replace(CONTINUATION, "")
    .split("\n")
    .flatMap((raw) => {
      const markers = [...raw.matchAll(MARKER)];
      for (const [, edge, name = ""] of markers)
        if (RUNNER_SECTION.test(name)) section = edge === "start" ? name : undefined;
      const plain = stripVTControlCharacters(raw.replace(STAMP, "").replace(MARKER, ""));
      // A progress bar redraws its line, and only the last drawing is seen.
      const text = plain.split("\r").findLast(Boolean) ?? "";
      return markers.length > 0 && !text ? [] : [{ text, section, isCommand: raw.includes(ECHO) }];
    });
}

/** A script stops at the command that fails, so that is the last one before the aftermath. The runner's verdict follows it. */
export function readTrace(trace: string, hasFailed: boolean): Pick<Job, "step" | "log"> {
  const lines = linesOf(trace);
  const logOf = (some: Line[]): string =>
    some
      .map(({ text }) => text)
      .join("\n")
      .trimEnd();
  const section = lines.findLast((line) => line.section && !AFTERMATH.test(line.section))?.section;
  if (!hasFailed || !section) return { log: logOf(lines) };
  const inside = lines.filter((line) => line.section === section);
  const command = inside.findLastIndex((line) => line.isCommand);
  const verdict = lines.slice(lines.findLastIndex((line) => line.section) + 1).filter((line) => line.text);
  return {
    step: inside[command]?.text.replace(/^.*?\$ /, "") ?? section,
    log: logOf([...inside.slice(Math.max(command, 0)), ...verdict]),
  };
}
