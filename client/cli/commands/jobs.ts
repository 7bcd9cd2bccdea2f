import { ago, columns, oneLine } from "../../../protocol/text.ts";
import { defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { shortId } from "../../display/format.ts";
import { printable, printableLine } from "../../display/printable.ts";
import type { Hearth } from "../../sdk/index.ts";
import { note, print, printJson } from "../io/output.ts";

export const command = defineCommand({
  usage: "hearth jobs [output JOB | stop JOB]",
  details: "Lists the background jobs of all sessions, prints the latest output of one, or stops it.",
  example: "hearth jobs stop 3fa8:1",
  flags: { json: { about: "Print the list as a JSON array" } },
  words: [0, 2],
  async run([verb, name = ""], { json }) {
    if (verb === undefined) return withHearth((hearth) => list(hearth, json));
    const [, sessionId, number] = /^(.+):(\d+)$/.exec(name) ?? [];
    if ((verb !== "output" && verb !== "stop") || !sessionId) {
      throw new UsageError("Give output or stop, and a job as `hearth jobs` names it, such as 3fa8:1.");
    }
    const job = { sessionId, job: Number(number) };
    return withHearth(async (hearth) => {
      if (verb === "output") print(printable((await hearth.call("job/output", job)).output).trimEnd());
      else note(printableLine(`${name}: ${(await hearth.call("job/stop", job)).status}`));
      return EXIT.done;
    });
  },
});

async function list(hearth: Hearth, json: boolean | undefined): Promise<number> {
  const { jobs } = await hearth.call("job/list", {});
  const rows = jobs.map(({ sessionId, job, status, startedAt, command }) =>
    [`${shortId(sessionId)}:${job}`, oneLine(status, 40), ago(startedAt), oneLine(command, 100)].map(printableLine),
  );
  if (json) printJson(jobs);
  else if (jobs.length === 0) note("There are no jobs.");
  else print(columns(rows));
  return EXIT.done;
}
