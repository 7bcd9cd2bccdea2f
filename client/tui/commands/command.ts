import type { Gather } from "../../../protocol/content/gather.ts";
import type { Mode } from "../../../protocol/settings/permissions.ts";
import type { SessionView } from "../../core/view/view.ts";
import type { Hearth, Session, SessionEvent, SessionSettings } from "../../sdk/index.ts";
import type { Feed } from "../session/feed.ts";
import type { NextGoal } from "../session/outbox.ts";
import type { Status } from "../session/status.ts";
import type { Surface } from "../terminal/surface.ts";

/** What a chat offers its commands. Each command names the members that it uses, and can reach no other. */
interface Offered {
  readonly hearth: Hearth;
  readonly session: Session;
  readonly status: Status;
  readonly view: SessionView;
  readonly events: readonly SessionEvent[];
  readonly feed: Pick<Feed, "say" | "note" | "echo">;
  readonly surface: Pick<Surface, "width" | "pick" | "offer" | "lend" | "askSecret">;
  readonly options: { thinking: boolean; verbose: boolean; yolo: boolean };
  readonly mode: Mode;
  readonly isBusy: boolean;
  nextGoal: NextGoal | undefined;
  send(text: string, delivery: "steer" | "queue", compact?: true, typed?: string, gather?: Gather): Promise<void>;
  dropNextGoal(): void;
  follow(session: Session): Promise<void>;
  refreshStatus(): Promise<void>;
  commands(): { name: string; about: string; takes?: string }[];
  leave(): void;
}

export type ChatParts<Used extends keyof Offered = keyof Offered> = Pick<Offered, Used>;

/** What `change` uses. */
export type Changes = "session" | "refreshStatus" | "feed";

export interface SlashCommand<Used extends keyof Offered = keyof Offered> {
  about: string;
  /** Names what may follow the command. */
  takes?: string;
  /** The typed line comes back as a prompt, and is shown then. */
  isPrompt?: true;
  run(chat: ChatParts<Used>, argument: string): void | Promise<void>;
}

/** Changes settings for the rest of the session, and so for every client of it. */
export async function change(chat: ChatParts<Changes>, settings: SessionSettings, said: string): Promise<void> {
  await chat.session.update({ settings });
  await chat.refreshStatus();
  chat.feed.note(said);
}

/** `on`, `off`, or with no argument the opposite of what it is. */
export function switched(argument: string, isOn: boolean): boolean {
  if (argument && argument !== "on" && argument !== "off") throw new Error("Give on, off, or nothing to switch it.");
  return argument ? argument === "on" : !isOn;
}

export function fromNextTurn(chat: ChatParts<"isBusy">): string {
  return chat.isBusy ? ", from the next turn on" : "";
}
