import { dollars } from "../../../protocol/content/money.ts";
import type { WatchInfo } from "../../../protocol/content/watch.ts";
import { oneLine } from "../../../protocol/text.ts";
import { promptSettings } from "../../args/turn-flags.ts";
import { watchRequestOfLine } from "../../args/watch-words.ts";
import { pausedLine } from "../../display/board.ts";
import { shortId } from "../../display/format.ts";
import { awaited } from "../../display/lasting.ts";
import { printableLine } from "../../display/printable.ts";
import { clockTime } from "../../display/time.ts";
import { wrap } from "../text/lines.ts";
import { style } from "../text/theme.ts";
import type { SlashCommand } from "./command.ts";

const EXAMPLES = [
  "/watch add --in 30m see how the build went",
  '/watch add --cron "0 9 * * 1-5" sum up the new commits',
  "/watch add --file errors.log explain what is new",
  "/watch add --job 1 --prints ready try the server",
].join("\n  ");

export const watch: SlashCommand<"hearth" | "session" | "status" | "options" | "feed" | "surface"> = {
  about: "List this session's watches, add one, or remove one",
  takes: "[add|remove]",
  async run({ hearth, session, status, options, feed, surface }, argument) {
    const [, verb = "", rest = ""] = /^(?:(add|remove|list)(?:\s+|$))?(.*)$/s.exec(argument) ?? [];
    const sessionId = session.id;
    const { pausedSince } = await hearth.call("work/get", {});
    if (verb === "add" || (!verb && rest)) {
      const request = watchRequestOfLine(rest, status.info.cwd);
      const added = await hearth.call("watch/add", { ...request, sessionId, settings: promptSettings(options) });
      feed.note(limitsOf(added));
    } else if (verb === "remove" && rest) {
      const removed = await hearth.call("watch/remove", { watchId: rest });
      return feed.note(removed.sessionId === sessionId ? "" : `Removed from session ${shortId(removed.sessionId)}.`);
    } else {
      const { watches } = await hearth.call("watch/list", { sessionId });
      if (watches.length === 0) return feed.note(`This session has no watches. To add one:\n  ${EXAMPLES}`);
      if (verb === "remove") {
        const items = watches.map((each) => ({
          value: each.watchId,
          label: promptOf(each),
          description: awaited(each),
        }));
        const watchId = await surface.pick("Remove a watch", items);
        if (watchId) await hearth.call("watch/remove", { watchId });
        return;
      }
      feed.say(watches.flatMap((each) => watchLines(each, surface.width)));
    }
    if (pausedSince !== undefined) feed.note(pausedLine(pausedSince), style.yellow);
  },
};

function watchLines(info: WatchInfo, width: number): string[] {
  const id = shortId(info.watchId);
  const goal = info.until ? [`Goal: ${printableLine(oneLine(info.until.command, 100))}`] : [];
  const facts = [
    `Waits for ${awaited(info)}`,
    ...goal,
    limitsOf(info),
    ...(info.problem ? [`Paused. ${printableLine(info.problem)}`] : []),
  ];
  return [
    ...wrap(promptOf(info), width, `${style.cyan(id)} `),
    ...facts.flatMap((fact) => wrap(fact, width, " ".repeat(id.length + 1))).map(style.dim),
  ];
}

function promptOf({ text }: WatchInfo): string {
  return printableLine(oneLine(text, 140));
}

function limitsOf({ on, firings, maxFirings, spentUsd, budgetUsd, expiresAt }: WatchInfo): string {
  const fired = "seconds" in on || "job" in on ? "Fires once" : `${firings} of ${maxFirings} firings`;
  return `${fired} · ${dollars(spentUsd)} of ${dollars(budgetUsd)} · expires at ${clockTime(expiresAt)}`;
}
