import { hash } from "node:crypto";
import type { Level } from "../../protocol/content/content.ts";
import { type Action, fetchAction } from "../action.ts";
import type { ChangeDescription } from "../changes/diff.ts";
import { hasOtherLinks } from "../changes/disk.ts";
import type { FileChange } from "../file-change.ts";
import type { Place } from "../folder.ts";
import type { Plan } from "../tool.ts";
import type { WorkspaceHost } from "./host.ts";
import type { ToolRuntime } from "./runtime.ts";
import { ScreenedFolder } from "./screened-folder.ts";

export function writeAction(
  tool: string,
  summary: string,
  changes: FileChange[],
  { diff, wholeDiff, fingerprint }: ChangeDescription,
): Action {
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
    diff,
    wholeDiff,
    fingerprint,
  };
}

export function readAction(tool: string, reads: Place[]): Action {
  const summary = `read ${[...new Set(reads.map(({ shown }) => shown))].join(", ")}`;
  return { tool, tools: [], level: "read", summary, reads, fingerprint: hash("sha256", summary), outside: [] };
}

/** For a call that acts by itself rather than through a change set. */
export function callAction(tool: string, level: Level, plan: Plan, input: unknown, folder: string): Action {
  if (plan.url) return { ...fetchAction(tool, plan.summary, plan.url), ...plan.askAs };
  const { summary, command, sandboxed, preview } = plan;
  const fingerprint = hash(
    "sha256",
    JSON.stringify([tool, input, command, folder, sandboxed]) + (preview?.digest ?? ""),
  );
  return {
    tool,
    level,
    summary,
    command,
    sandboxed,
    fingerprint,
    diff: preview?.text,
    outside: [],
    ...plan.askAs,
  };
}

/** An action's `proveReadOnly`. */
export async function proveAndBind<Host extends WorkspaceHost>(
  { command, runAs }: Plan,
  { host, screen }: ToolRuntime<Host>,
): Promise<boolean> {
  if (command === undefined || !runAs || !screen) return false;
  const { proveReadOnly } = await import("../read-only/prove.ts");
  const folder = new ScreenedFolder(host.folder, screen().restrictionOn);
  const proved = await proveReadOnly(command, { ...host, folder });
  if (proved) runAs(proved);
  return proved !== undefined;
}
