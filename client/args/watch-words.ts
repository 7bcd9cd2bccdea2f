// What `hearth watch add` and the chat's `/watch` both take.
import { pullRequestOf } from "../../protocol/content/trigger-text.ts";
import type { Trigger } from "../../protocol/content/watch.ts";
import type { Params } from "../../protocol/methods/methods.ts";
import { dollarsFlag, durationFlag, momentFlag } from "./amounts.ts";
import { type FlagValues, parseFlags, UsageError } from "./command.ts";
import { countFlag } from "./count-flag.ts";
import { GOAL_FLAGS, goalOf } from "./goal-flags.ts";
import { typedPath } from "./typed-path.ts";

export const WATCH_FLAGS = {
  in: { value: "DURATION", about: "Fire once, after this long, such as 90s, 30m or 2h" },
  at: { value: "TIME", about: 'Fire once, at a local time such as 14:30 or "2030-01-31 14:30"' },
  cron: { value: "SCHEDULE", about: 'Fire on a schedule, such as "0 9 * * 1-5"' },
  file: { value: "PATH", about: "Fire when this file, or an entry of this folder, changes" },
  job: { value: "N", about: "Fire once, when this job of the session ends" },
  prints: { value: "TEXT", about: "With --job: fire as soon as the job prints this" },
  pr: { value: "N", about: "Fire on a failed check, a review, a conflict or the end of this pull request" },
  merge: { about: "With --pr: the session may merge it unasked, and is woken when it is green" },
  ci: { value: "REF", about: "Fire on each failed check of this branch or commit, and once it is green" },
  fresh: { about: "Give each firing of a time or schedule a new session" },
  worktree: { about: "As --fresh, each in a new git worktree" },
  until: { value: "CMD", about: "Let each firing go on until this shell command passes" },
  tries: GOAL_FLAGS.tries,
  timeout: GOAL_FLAGS.timeout,
  "max-firings": { value: "N", about: "End the watch after this many firings" },
  budget: { value: "USD", about: "The most that all firings together may cost" },
  expires: { value: "DURATION", about: "End the watch after this long, such as 12h or 7d" },
} as const;

type Flags = FlagValues<typeof WATCH_FLAGS>;
export type WatchRequest = Omit<Params<"watch/add">, "sessionId" | "settings">;

const TRIGGERS = ["in", "at", "cron", "file", "job", "pr", "ci"] as const;

/** The words are the prompt. A relative `--file` starts at `cwd`. */
export function watchRequest(words: string[], flags: Flags, cwd: string): WatchRequest {
  const on = triggerOf(flags, cwd);
  const text = words.join(" ").trim();
  if (!text) throw new UsageError("There is no prompt. Say what the model should do when the watch fires.");
  const budgetUsd = dollarsFlag("budget", flags.budget);
  const goal = goalOf({ ...flags, budget: undefined });
  return {
    text,
    on,
    mayMerge: flags.merge,
    fresh: flags.fresh,
    worktree: flags.worktree,
    until: goal && { ...goal, budgetUsd },
    maxFirings: countFlag("max-firings", flags["max-firings"]),
    budgetUsd,
    expiresSeconds: durationFlag("expires", flags.expires),
  };
}

/** For a line that no shell has split. Quotes count only around a whole word, so that "it's" stays as typed. */
export function wordsOfLine(line: string): string[] {
  return [...line.matchAll(/(["'])(.*?)\1(?=\s|$)|\S+/gs)].map(([word, , quoted]) => quoted ?? word);
}

export function watchRequestOfLine(line: string, cwd: string): WatchRequest {
  const { values, positionals } = parseFlags(wordsOfLine(line), WATCH_FLAGS);
  return watchRequest(positionals, values as Flags, cwd);
}

function triggerOf(flags: Flags, cwd: string): Trigger {
  const [kind, second] = TRIGGERS.filter((each) => flags[each] !== undefined);
  if (!kind) throw new UsageError("Say when the watch fires, with --in, --at, --cron, --file, --job, --pr or --ci.");
  if (second) throw new UsageError(`A watch waits for one thing. Give --${kind} or --${second}, not both.`);
  if (flags.prints !== undefined && kind !== "job") throw new UsageError("--prints needs --job N.");
  const typed = flags[kind];
  if (!typed) throw new UsageError(`--${kind} needs a value.`);
  if (kind === "in") return { seconds: durationFlag(kind, typed) ?? 0 };
  if (kind === "at") return { seconds: momentFlag(kind, typed) };
  if (kind === "cron") return { cron: typed };
  if (kind === "file") return { file: typedPath(typed, cwd) };
  if (kind === "ci") return { ci: typed };
  if (kind === "pr") return { pr: pullRequestOf(typed) };
  return { job: countFlag(kind, typed) ?? 0, prints: flags.prints };
}
