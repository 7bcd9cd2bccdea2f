import { relative } from "node:path";
import { isSwitchedOn } from "../../protocol/environment.ts";
import { messageOf } from "../../protocol/errors.ts";
import { oneLine } from "../../protocol/text.ts";
import { contains, type Place, slashed } from "../folder.ts";
import { runConfigured } from "../programs/configured-command.ts";
import { forLongLife } from "../programs/warm.ts";
import type { Configured, Project } from "../project.ts";
import { globFilter } from "../search/list-files.ts";
import { findShell } from "../system-shell.ts";
import { ToolError } from "../tool.ts";
import type { CheckHost } from "./host.ts";

const LONGEST_OUTPUT = 4_000_000;
/** The shell's codes for a program that cannot be run or found, and for one that a signal ended. */
const NOT_EXECUTABLE = 126;
const NOT_FOUND = 127;
const SIGNALLED = { least: 129, most: 192 };

export type Run = { code: number; stdout: string; stderr: string } | { skipped: string };

/** A validator or a formatter. A command that may not run is listed too, so that its files are reported as skipped. */
export interface FileCommand<Kind extends "validators" | "formatters"> {
  entry: Configured<Kind>;
  appliesTo(place: Place): boolean;
  /** Throws only when the caller has cancelled. */
  run(place: Place, options?: { command: string; stdin: Buffer }): Promise<Run>;
}

export function fileCommands<Kind extends "validators" | "formatters">(
  kind: Kind,
  project: Project,
  host: CheckHost,
): Promise<FileCommand<Kind>[]> {
  const { root, heldBack, whyHeldBack = "the project is not trusted" } = project;
  const readOnly = isSwitchedOn(host.env.HEARTH_READ_ONLY) ? "HEARTH_READ_ONLY is set" : undefined;
  const bind = async (entry: Configured<"validators" | "formatters">, refusal?: string): Promise<FileCommand<Kind>> => {
    const matches = await matcherOf(entry.glob);
    return {
      entry: entry as Configured<Kind>,
      appliesTo: ({ real }) => contains(root, real) && matches(slashed(relative(root, real))),
      run: async ({ real }, options) =>
        refusal
          ? { skipped: refusal }
          : "persistent" in entry && entry.persistent
            ? askProcess(entry, real, root, host)
            : attempt({ ...entry, ...options, root, values: { file: { path: real } } }, host),
    };
  };
  return Promise.all([
    ...project[kind].map((entry) => bind(entry, readOnly)),
    ...heldBack[kind].map((entry) => bind(entry, whyHeldBack)),
  ]);
}

/** A path must match one of the plain patterns, if there are any, and escape all that start with `!`. */
async function matcherOf(globs: string[]): Promise<(path: string) => boolean> {
  const wanted = await Promise.all(globs.filter((glob) => !glob.startsWith("!")).map(globFilter));
  const allowed = await Promise.all(globs.filter((glob) => glob.startsWith("!")).map(globFilter));
  return (path) => (wanted.length === 0 || wanted.some((is) => is(path))) && allowed.every((is) => is(path));
}

/** A long-lived validator's answer, in the form of a run. */
async function askProcess(
  { command, timeoutSeconds }: Configured<"validators">,
  file: string,
  root: string,
  host: CheckHost,
): Promise<Run> {
  const { env, signal, sandbox } = host;
  const { program, args } = findShell(env);
  const startup = { program, args: [...args, command], cwd: root, env, sandbox: forLongLife(sandbox, root) };
  try {
    const findings = await host.validatorProcesses.use({ startup, signal, timeoutSeconds }, (process) =>
      process.findingsIn(file),
    );
    return { code: findings.length > 0 ? 1 : 0, stdout: findings.join("\n"), stderr: "" };
  } catch (error) {
    signal.throwIfAborted();
    return { skipped: messageOf(error) };
  }
}

async function attempt(command: Omit<Parameters<typeof runConfigured>[0], "capacity">, host: CheckHost): Promise<Run> {
  const capacity = LONGEST_OUTPUT + (command.stdin?.length ?? 0);
  const result = await runConfigured({ ...command, capacity }, host).catch((error) => {
    if (error instanceof ToolError) return error;
    throw error;
  });
  host.signal.throwIfAborted();
  if (result instanceof ToolError) return { skipped: result.message };

  const { ending, stdout, stderr } = result;
  if (ending.kind === "killed") return { skipped: `it crashed (${ending.signal})` };
  if (ending.kind !== "exited") return { skipped: `it timed out after ${command.timeoutSeconds} s (timeoutSeconds)` };
  const { code } = ending;
  if (code === NOT_FOUND || code === NOT_EXECUTABLE) {
    return { skipped: `its program is missing or cannot be run (${oneLine(stderr.text(), 200)})` };
  }
  if (code >= SIGNALLED.least && code <= SIGNALLED.most) return { skipped: `it crashed (exit code ${code})` };
  if (stdout.length > capacity) return { skipped: "it printed too much" };
  return { code, stdout: stdout.text(), stderr: stderr.text() };
}
