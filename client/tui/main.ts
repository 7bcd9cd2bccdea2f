import { constants } from "node:os";
import { withHearth } from "../args/connection.ts";
import { type TurnFlags, turnEnv } from "../args/turn-flags.ts";
import { fetchUnseen, unseenLines } from "../display/outcomes.ts";
import type { Hearth, Session } from "../sdk/index.ts";
import type { StartTask } from "./board/actions.ts";
import { Chat } from "./chat.ts";
import { FullSurface } from "./full-surface.ts";
import { PlainSurface } from "./plain-surface.ts";
import { fetchStatus } from "./session/status.ts";
import { style } from "./text/theme.ts";

const NAME = `terminal ${process.pid}`;

/** Shows one session's chat, and resolves when the user leaves it. */
type Visit = (session: Session, prompt?: string) => Promise<void>;

/** Runs the interactive session that `open` finds, until the user leaves, and then ends the process. */
export function runChat(flags: TurnFlags, open: (hearth: Hearth) => Promise<Session>, prompt = ""): Promise<never> {
  return inTerminal(flags, async (hearth, visit) => visit(await open(hearth), prompt));
}

/** Runs the board and the sessions that are entered from it, until the user leaves, and then ends the process. */
export async function runBoard(flags: TurnFlags, startTask: StartTask): Promise<never> {
  const { Board } = await import("./board/board.ts");
  // `--yolo` is for the tasks that the board starts, and not for whatever session is entered from it.
  return inTerminal({ ...flags, yolo: false }, (hearth, visit) => new Board(hearth, startTask).run(visit));
}

async function inTerminal(flags: TurnFlags, work: (hearth: Hearth, visit: Visit) => Promise<void>): Promise<never> {
  // Left to its default, a signal would end the process without restoring the terminal.
  for (const name of ["SIGTERM", "SIGHUP", "SIGQUIT"] as const)
    process.on(name, () => process.exit(128 + constants.signals[name]));
  let chat: Chat | undefined;
  await withHearth(
    (hearth) =>
      work(hearth, async (session, prompt) => {
        const status = await fetchStatus(hearth, session.id);
        chat = new Chat(hearth, session, status, {
          self: NAME,
          thinking: flags.thinking ?? status.settings.showThinking,
          verbose: flags.verbose ?? false,
          yolo: flags.yolo ?? false,
          createSurface: (owner) => (process.env.TERM === "dumb" ? new PlainSurface(owner) : new FullSurface(owner)),
        });
        try {
          await chat.follow(session);
          chat.feed.note(unseenLines(await fetchUnseen(hearth, status.info.cwd)).join("\n"), style.yellow);
          if (prompt) chat.submit(prompt, "queue");
          await chat.left;
          await chat.release();
        } finally {
          chat.surface.close();
        }
      }),
    { name: NAME, env: turnEnv(flags), approver: true, onConnection: (state) => chat?.onConnection(state) },
  );
  process.exit(0);
}
