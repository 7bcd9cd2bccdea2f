import { oneLine } from "../../../protocol/text.ts";
import { printable, printableLine } from "../../display/printable.ts";
import { span } from "../../display/time.ts";
import { wrap, wrapRow } from "../text/lines.ts";
import { style } from "../text/theme.ts";
import type { SlashCommand } from "./command.ts";

const OUTPUT_LINES = 20;

export const jobs: SlashCommand<"hearth" | "session" | "view" | "feed" | "surface" | "refreshStatus"> = {
  about: "List the background jobs, show the latest output of one, or stop it",
  takes: "[[stop] JOB]",
  async run(chat, argument) {
    const { hearth, session, view, feed } = chat;
    const { width } = chat.surface;
    const sessionId = session.id;
    const [, verb, number] = /^(?:(stop|output)\s+)?(\d+)$/.exec(argument) ?? [];
    if (argument && !number) throw new Error("Give a job's number, as in /jobs 1 or /jobs stop 1.");
    const job = Number(number);
    if (verb === "stop") feed.note(`Job ${job}: ${(await hearth.call("job/stop", { sessionId, job })).status}.`);
    else if (number) {
      const output = printable((await hearth.call("job/output", { sessionId, job })).output).trimEnd();
      const lines = output ? output.split("\n").slice(-OUTPUT_LINES) : [style.dim("It has printed nothing.")];
      feed.say(lines.flatMap((code) => wrapRow({ gutter: style.dim("│ "), code }, width)));
    } else {
      const { jobs: all } = await hearth.call("job/list", { sessionId });
      const rows = all.flatMap(({ job: id, command, status, startedAt }) => {
        const facts = [
          status,
          `started ${span(Date.now() - startedAt)} ago`,
          status === "running" && view.jobUrls.get(id),
        ];
        const text = `${printableLine(oneLine(command, 100))}\n${style.dim(printableLine(facts.filter(Boolean).join(" · ")))}`;
        return wrap(text, width, `${style.cyan(String(id))} `);
      });
      feed.say(rows);
      feed.note(
        all.length > 0 ? "/jobs N shows a job's output, and /jobs stop N ends it." : "This session has no jobs.",
      );
    }
    await chat.refreshStatus();
  },
};
