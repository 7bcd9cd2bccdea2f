import { hash } from "node:crypto";
import type { Level } from "../protocol/content/content.ts";
import type { FileChange } from "./changes/change.ts";
import { describeChanges } from "./changes/diff.ts";
import { hasOtherLinks } from "./changes/disk.ts";
import type { Place } from "./folder.ts";

/** What is about to be done, as the gate judges it and a person is shown it. */
export interface Action {
  tool: string;
  level: Level;
  summary: string;
  /** An approval holds for this value alone. */
  fingerprint: string;
  command?: string;
  diff?: string;
  /** Present if `diff` leaves something out. */
  wholeDiff?: string;
  /** The host to be fetched from, with its port unless that is the default. */
  host?: string;
  /** The files to be written that lie, or may also lie, outside the working folder. */
  outside: string[];
  /** The tools that rules judge it by, where that is not just `tool`. */
  tools?: string[];
  /** The places to be read that a rule restricts. */
  reads?: Place[];
  writes?: Place[];
  sandboxed?: boolean;
}

export function writeAction(tool: string, summary: string, changes: FileChange[]): Action {
  const outside = changes.flatMap(({ place }) => {
    if (!place.inside) return [place.real];
    return hasOtherLinks(place.real) ? [`${place.shown} (it has other hard links)`] : [];
  });
  return {
    tool,
    level: "write",
    summary,
    outside,
    writes: changes.map(({ place }) => place),
    ...describeChanges(changes),
  };
}

export function readAction(tool: string, reads: Place[]): Action {
  const summary = `read ${[...new Set(reads.map(({ shown }) => shown))].join(", ")}`;
  return { tool, tools: [], level: "read", summary, reads, fingerprint: hash("sha256", summary), outside: [] };
}

export function fetchAction(tool: string, summary: string, url: URL): Action {
  return { tool, level: "exec", summary, host: url.host, fingerprint: hash("sha256", url.href), outside: [] };
}

/** For a call that acts by itself rather than through a change set. */
export function callAction(
  tool: string,
  level: Level,
  plan: {
    summary: string;
    command?: string;
    url?: URL;
    sandboxed?: boolean;
    preview?: { text: string; digest: string };
    askAs?: Pick<Action, "tool" | "summary">;
  },
  input: unknown,
  folder: string,
): Action {
  if (plan.url) return fetchAction(tool, plan.summary, plan.url);
  const { summary, command, sandboxed, preview } = plan;
  const fingerprint = hash(
    "sha256",
    JSON.stringify([tool, input, command, folder, sandboxed]) + (preview?.digest ?? ""),
  );
  return { tool, level, summary, command, sandboxed, fingerprint, diff: preview?.text, outside: [], ...plan.askAs };
}
