import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { head, tail } from "../../protocol/text.ts";
import { pacer } from "../pace.ts";
import { isPresent } from "../sandbox/placeholders.ts";
import { ToolError, type ToolHost } from "../tool.ts";
import { isContentIgnored } from "./ignored-content.ts";

/** Deeper down, `build` and `target` are often source, so they are skipped only at the top of a search. */
const SKIPPED_FOLDERS = ".git .hg .svn node_modules .venv venv __pycache__ .next dist /build /target".split(" ");

export const SKIPPED_NOTE = "Ignored files and dependency and build folders are skipped unless given as path.";
export const UNREADABLE_NOTE = "[Some files or folders could not be read.]";

/** ripgrep has one exit code for every error, so only its words tell them apart. */
const GAVE_UP = /PCRE2: error matching: .*limit|regex exceeds size limit|regular expression is too large/i;
const ABOUT_A_PATH = /^rg: (?:\.[/\\:]|.*\(os error \d+\)$)/m;
const BAD_PATTERN = /regex parse error|error compiling pattern/;
const LITERAL_HINT = "\nTo search for the text as it stands, set literal to true.";
const TOO_COSTLY =
  "The pattern is too costly: the search gave up on it. Avoid nested or huge repeats like (a+)+, and look-around.";

export interface RipgrepRun {
  cwd: string;
  args: string[];
  /** What the path `-` reads. */
  input?: Buffer;
  /** What ends each record of the output. */
  separator: "\n" | "\0";
  /** Returns whether more records are wanted. */
  onRecord(record: string): boolean;
}

export async function ripgrepPath(): Promise<string> {
  return (await import("@vscode/ripgrep")).rgPath;
}

/** Runs ripgrep with the rules that all searches share. Not `complete` if some path could not be read. */
export async function ripgrep(run: RipgrepRun, { env, signal, folder }: ToolHost): Promise<{ complete: boolean }> {
  const rgPath = await ripgrepPath();
  const isNamedAnyway = !run.input && run.cwd !== folder.root && (await isContentIgnored(run.cwd));
  signal.throwIfAborted();
  const child = spawn(rgPath, [...sharedArgs(run.cwd), ...(isNamedAnyway ? ["--no-ignore"] : []), ...run.args], {
    cwd: run.cwd,
    env,
    signal,
    stdio: ["pipe", "pipe", "pipe"],
    windowsHide: true,
  });
  // ripgrep may stop reading early, and its exit code tells how it went.
  child.stdin.on("error", () => {}).end(run.input);

  const readRecords = async (): Promise<void> => {
    const pace = pacer(signal);
    let unfinished = "";
    for await (const chunk of child.stdout.setEncoding("utf8")) {
      const records = `${unfinished}${chunk}`.split(run.separator);
      unfinished = records.pop() ?? "";
      for (const record of records) {
        if (!run.onRecord(record)) return void child.kill();
        await pace();
      }
    }
  };
  let complaint = "";
  let latest = "";
  let gaveUp = false;
  child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    complaint = head(complaint + chunk, 2000);
    latest = tail(latest, 200) + chunk;
    gaveUp ||= GAVE_UP.test(latest);
  });

  const [[code, killedBy]] = await Promise.all([once(child, "close"), readRecords()]);
  if (gaveUp && code !== 0 && code !== 1) throw new ToolError(TOO_COSTLY);
  if (code === 2 && complaint && !ABOUT_A_PATH.test(complaint))
    throw new ToolError(complaint.replace(/^rg: /, "").trim() + (BAD_PATTERN.test(complaint) ? LITERAL_HINT : ""));
  if (killedBy && !child.killed) throw new ToolError(`The search was ended by ${killedBy}. Try again.`);
  return { complete: code !== 2 };
}

function sharedArgs(cwd: string): string[] {
  return [
    "--no-config",
    "--no-ignore-messages",
    "--hidden",
    "--path-separator=/",
    // Inside a repository this flag would also let in .gitignore files from above its root.
    ...(isInRepository(cwd) ? [] : ["--no-require-git"]),
    ...SKIPPED_FOLDERS.map((name) => `--glob=!${name}/`),
  ];
}

function isInRepository(folder: string): boolean {
  return isPresent(join(folder, ".git")) || (dirname(folder) !== folder && isInRepository(dirname(folder)));
}
