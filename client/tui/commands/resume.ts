import { ago } from "../../../protocol/text.ts";
import { shortId } from "../../display/format.ts";
import { printableLine } from "../../display/printable.ts";
import { homeShort } from "../../display/sessions.ts";
import type { ChatParts, SlashCommand } from "./command.ts";

export const resume: SlashCommand<"hearth" | "status" | "surface" | "follow"> = {
  about: "Go to another session",
  takes: "[ID]",
  async run(chat, argument) {
    const id = argument || (await pick(chat));
    if (id) await chat.follow(await chat.hearth.openSession(id));
  },
};

/** This folder's sessions come first. */
async function pick({
  hearth,
  surface,
  status,
}: ChatParts<"hearth" | "status" | "surface">): Promise<string | undefined> {
  const { sessions } = await hearth.call("session/list", { limit: 1000 });
  const items = sessions
    .filter(({ title, sessionId }) => title && sessionId !== status.info.sessionId)
    .sort((a, b) => Number(b.cwd === status.info.cwd) - Number(a.cwd === status.info.cwd))
    .map(({ sessionId, title, state, updatedAt, cwd }) => ({
      value: sessionId,
      label: printableLine(title),
      description: printableLine(
        `${state === "idle" ? ago(updatedAt) : state} · ${homeShort(cwd)} · ${shortId(sessionId)}`,
      ),
    }));
  if (items.length === 0) throw new Error("There is no other session yet.");
  return surface.pick("Sessions", items);
}
