import { defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { shortId } from "../../display/format.ts";
import { hasTerminal, note, print, printJson } from "../io/output.ts";
import { findWorktreeSession } from "../steps/find-worktree.ts";
import { followLanding } from "../steps/follow-landing.ts";

export const command = defineCommand({
  usage: "hearth land [ID]",
  details:
    "Commits the work in a session's worktree, puts it on top of the base branch, runs the check on the result, and " +
    "only then moves the base. It exits 0 only if the work has landed. Without an id, it takes the worktree that " +
    "you are in, or else the project's only open one.",
  example: 'hearth land 3fa8 --check "npm test" --fix',
  flags: {
    check: { value: "CMD", about: "What must pass; by default the session's goal, or else the project's check" },
    fix: { about: "Give a conflict or a failed check back to the agent, and then try again" },
    message: { short: "m", value: "MESSAGE", about: "The commit's message; by default the session's title" },
    detach: { short: "d", about: "Print the session's id and leave the landing running" },
    json: { about: "Print the landing's events as JSON lines" },
  },
  completes: ["sessions"],
  words: [0, 1],
  run([id], { check, fix, message, detach, json }) {
    if (check?.trim() === "") throw new UsageError("--check needs a command.");
    if (message?.trim() === "") throw new UsageError("--message needs some text.");
    return withHearth(
      async (hearth) => {
        const session = await (id === undefined ? findWorktreeSession(hearth, "land") : hearth.openSession(id));
        if (!session) return EXIT.usage;
        if (!detach) return followLanding(session, { check, fix, message }, json);
        const { landingId } = await hearth.call("worktree/land", { sessionId: session.id, check, fix, message });
        if (json) printJson({ sessionId: session.id, landingId });
        else print(session.id);
        note(`Queued to land. Follow it with: hearth attach ${shortId(session.id)}`);
        return EXIT.done;
      },
      { approver: hasTerminal() && !detach },
    );
  },
});
