import { plural } from "../../../protocol/text.ts";
import { costText } from "../../display/cost.ts";
import { shortId, tokens, usageLine } from "../../display/format.ts";
import { ASKS } from "../../display/permissions.ts";
import { printableLine } from "../../display/printable.ts";
import { homeShort } from "../../display/sessions.ts";
import { wrap } from "../text/lines.ts";
import { style } from "../text/theme.ts";
import type { SlashCommand } from "./command.ts";

export const status: SlashCommand<"hearth" | "status" | "view" | "mode" | "feed" | "surface" | "refreshStatus"> = {
  about: "Show the session, its model, what it has used, and what runs",
  async run(chat) {
    const [daemon] = await Promise.all([chat.hearth.call("daemon/status", {}), chat.refreshStatus()]);
    const { info, settings, context, jobs, warnings } = chat.status;
    const running = [
      jobs.length > 0 && plural(jobs.length, "job"),
      info.watching && plural(info.watching.count, "watch", "watches"),
      chat.view.agents.size > 0 && plural(chat.view.agents.size, "sub-agent"),
      info.queued > 0 && plural(info.queued, "queued prompt"),
    ];
    const rows = {
      session: `${shortId(info.sessionId)} ${info.title}`,
      folder: homeShort(info.cwd) + (info.branch ? ` (${info.branch})` : ""),
      added: chat.view.addDirs?.map(homeShort).join(", "),
      model: `${settings.model} from ${settings.provider}, ${settings.effort} effort`,
      asks: ASKS[chat.mode],
      sandbox: settings.sandbox ? "on" : "off",
      context: `${tokens(context.used)}${context.window ? ` of ${tokens(context.window)}` : ""} tokens`,
      spent: `${costText(info.cost)} · ${usageLine(chat.view.usage)}`,
      running: running.filter(Boolean).join(", "),
      daemon: `${daemon.version}, pid ${daemon.pid}, in ${homeShort(daemon.home)}`,
    };
    chat.feed.say(
      Object.entries(rows).flatMap(([name, value]) =>
        value ? wrap(printableLine(value), chat.surface.width, style.dim(name.padEnd(9))) : [],
      ),
    );
    for (const warning of warnings) chat.feed.note(warning, style.yellow);
  },
};
