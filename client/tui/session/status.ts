import { messageOf } from "../../../protocol/errors.ts";
import type { Mode } from "../../../protocol/settings/permissions.ts";
import { oneLine, plural } from "../../../protocol/text.ts";
import type { SessionView } from "../../core/view/view.ts";
import { costText } from "../../display/cost.ts";
import { shortId, tokens } from "../../display/format.ts";
import { currentTry } from "../../display/lasting.ts";
import { ASKS } from "../../display/permissions.ts";
import { printableLine } from "../../display/printable.ts";
import { homeShort } from "../../display/sessions.ts";
import { clockTime } from "../../display/time.ts";
import { folderName } from "../../display/work.ts";
import type { EventOf, Hearth, Result, SessionInfo, Settings } from "../../sdk/index.ts";
import { pack, wrap } from "../text/lines.ts";
import { style } from "../text/theme.ts";

const LONGEST_URL = 40;
const SEPARATOR = " · ";

/** What the opening lines and the status line say of a session. The daemon does all the counting. */
export interface Status {
  info: SessionInfo;
  settings: Settings;
  warnings: string[];
  context: Result<"session/context">;
  hitRate: number | null;
  commands: Result<"commands/list">;
  /** Those that are running. */
  jobs: Result<"job/list">["jobs"];
}

/** To count the context the daemon reads the whole log, so a caller that knows it passes it in. */
export async function fetchStatus(hearth: Hearth, sessionId: string, known?: Status["context"]): Promise<Status> {
  const [info, { settings, warnings }, context, { total }, { jobs }] = await Promise.all([
    hearth.call("session/get", { sessionId }),
    hearth.call("config/get", { sessionId }),
    known ?? hearth.call("session/context", { sessionId }),
    hearth.call("usage/report", { sessionId }),
    hearth.call("job/list", { sessionId }),
  ]);
  // A session whose folder is gone can still be read.
  const commands = await hearth
    .call("commands/list", { cwd: info.cwd })
    .catch((error: unknown) => ({ commands: [], problems: [messageOf(error)] }));
  // Until its first turn, a session has not yet kept the model that Hearth picks for it.
  if (context.picked) Object.assign(settings, { provider: context.provider, model: context.model });
  const running = jobs.filter(({ status }) => status === "running");
  return { info, settings, warnings, context, hitRate: total.hitRate, commands, jobs: running };
}

/** A reply's usage says how full the window is. It only fills, until a compaction or an undo. */
export function contextAfter(
  context: Status["context"],
  { usage, contextTokens }: EventOf<"assistant.message">,
): Status["context"] {
  const counted = contextTokens ?? usage.input + usage.cacheRead + usage.cacheWrite + usage.output;
  return { ...context, used: Math.max(context.used, counted) };
}

export function openingLines(
  { info, settings, context }: Status,
  version: string,
  mode: Mode,
  width: number,
): string[] {
  const row = (name: string, value: string): string[] => wrap(printableLine(value), width, style.dim(name.padEnd(9)));
  return [
    `${style.bold("Hearth")} ${style.dim(version)}`,
    ...row("folder", homeShort(info.cwd)),
    ...row("model", `${settings.model}, ${settings.effort} effort`),
    ...(context.picked ? row("", context.picked) : []),
    ...row("asks", ASKS[mode]),
    ...row("session", [shortId(info.sessionId), info.title].filter(Boolean).join(" ")),
    ...wrap("/ for commands · @ for files · ! for the shell · /help for keys", width).map(style.dim),
  ];
}

/** In a narrow terminal it takes a second line rather than lose a part. */
export function statusLines(
  { info, settings, context, hitRate, jobs }: Status,
  { turn, jobUrls }: SessionView,
  mode: Mode,
  others: string[],
  width: number,
): string[] {
  const { used, window } = context;
  const share = window ? used / window : 0;
  const url = jobs.map(({ job }) => jobUrls.get(job)).findLast((each) => each && each.length <= LONGEST_URL);
  const parts = [
    turn?.until !== undefined && style.cyan(currentTry(turn.lastCheck?.attempt ?? 0, turn.until.tries)),
    turn?.rest !== undefined &&
      style.yellow(turn.rest.type === "turn.paused" ? "paused" : `sleeping until ${clockTime(turn.rest.until)}`),
    jobs.length > 0 && style.cyan(plural(jobs.length, "job") + (url ? ` at ${printableLine(url)}` : "")),
    info.watching !== undefined && style.cyan(plural(info.watching.count, "watch", "watches")),
    style.dim(placeText(info)),
    style.dim(printableLine(settings.model)),
    mode !== "ask" && (mode === "plan" ? style.cyan : style.yellow)(mode),
    used > 0 &&
      (share > 0.7 ? style.yellow : style.dim)(window ? `${percent(share)} context` : `${tokens(used)} tokens`),
    hitRate !== null && style.dim(costText(info.cost)),
    hitRate !== null && style.dim(`${percent(hitRate)} cached`),
    others.length > 0 && style.cyan(`with ${printableLine(others.join(", "))}`),
  ].filter((part) => part !== false);
  return pack(parts, style.dim(SEPARATOR), width - 2).map((line) => `  ${line}`);
}

function placeText(info: SessionInfo): string {
  const { branch, worktree } = info;
  const folder = oneLine(folderName(info), 24) + (worktree?.state === "open" ? " worktree" : "");
  return printableLine(branch ? `${folder} (${oneLine(branch, 40)})` : folder);
}

function percent(share: number): string {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;
}
