import { dollars } from "../../../protocol/content/money.ts";
import { dollarsFlag } from "../../args/amounts.ts";
import { parseFlags } from "../../args/command.ts";
import { promptSettings } from "../../args/turn-flags.ts";
import { WATCH_FLAGS, wordsOfLine } from "../../args/watch-words.ts";
import { shortId } from "../../display/format.ts";
import { printableLine } from "../../display/printable.ts";
import type { SlashCommand } from "./command.ts";

const TRUNKS = ["main", "master"];
const KEEP_GREEN =
  "Keep this pull request green. Mend the cause of a failed check, answer reviews and resolve conflicts; then commit and push.";

export const pr: SlashCommand<"hearth" | "session" | "options" | "feed" | "send"> = {
  about: "Open a pull request, and keep it green within a budget",
  takes: "[--merge] [--budget USD] [NOTE]",
  async run(chat, argument) {
    const { hearth, session, options, feed } = chat;
    const { values, positionals } = parseFlags(wordsOfLine(argument), {
      merge: WATCH_FLAGS.merge,
      budget: WATCH_FLAGS.budget,
    });
    const mayMerge = values.merge === true;
    const { branch: current } = await session.info();
    // The watch is set now, so that it holds even if the terminal closes. It needs the branch's name for that.
    const branch = current && !TRUNKS.includes(current) ? current : `hearth-${shortId(session.id)}`;
    const { watches } = await hearth.call("watch/list", { sessionId: session.id });
    const watch = await hearth.call("watch/add", {
      sessionId: session.id,
      on: { pr: branch },
      text: `${KEEP_GREEN} ${mayMerge ? "Merge it once it is green and no review stands against it." : "Do not merge it."}`,
      mayMerge,
      budgetUsd: dollarsFlag("budget", values.budget as string | undefined),
      settings: promptSettings(options),
    });
    for (const { watchId, on } of watches)
      if ("pr" in on && on.pr === branch) await hearth.call("watch/remove", { watchId });
    const merging = mayMerge ? "It may merge once it is green." : "Merging stays with you.";
    feed.note(
      `Watching the pull request from ${printableLine(branch)}, for up to ${dollars(watch.budgetUsd)}. ${merging}`,
    );
    const task = [
      branch !== current && `Switch to a new branch ${branch}.`,
      "Commit this work, push it, and open a pull request whose description says what changed and why, unless one is open.",
      `Then stop: a watch is set on the pull request from ${branch}, and wakes you for its checks and reviews.`,
      "If it has to come from another branch, watch that one yourself.",
      positionals.join(" "),
    ];
    await chat.send(task.filter(Boolean).join(" "), "queue");
  },
};
