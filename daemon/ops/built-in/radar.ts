import * as z from "zod";
import { describeTrigger } from "../../../protocol/content/trigger-text.ts";
import { messageOf } from "../../../protocol/errors.ts";
import { columns, oneLine, plural } from "../../../protocol/text.ts";
import { defineTool } from "../../../tools/tool.ts";
import { checkoutOf } from "../../config/files/checkout.ts";
import { toldOf, type Watch } from "../../store/watches.ts";
import type { Op, OpHost } from "./op.ts";

const MOST_PULLS = 200;

export const radar: Op = defineTool({
  name: "radar",
  description: "Show all that is watched, and which of your open pull requests here are not.",
  level: "read",
  input: z.strictObject({ repo: z.string().min(1).optional() }),
  prepare: ({ repo }, host) => ({
    summary: "radar",
    async execute() {
      const { store } = host.services;
      const { project } = checkoutOf(host.folder.root);
      const isSeen = ({ sessionId }: Watch): boolean =>
        host.use.caller.role === "user" || checkoutOf(store.sessions.get(sessionId).cwd).project === project;
      const watches = store.watches.list().filter(isSeen);
      const lines = [
        watches.length > 0 ? `Watched:\n${columns(watches.map(rowOf))}` : "Nothing is watched.",
        ...(store.lasting.pausedSince() === undefined ? [] : ["All watches are paused, until `hearth unpause`."]),
        await unwatched(host, repo, watches).catch(
          (error: unknown) => `Your pull requests are not known. ${messageOf(error)}`,
        ),
      ];
      const { within } = await import("../../../tools/forge/reports/text.ts");
      return {
        text: within(lines.join("\n").split("\n"), host.budget),
        outcome: plural(watches.length, "watch", "watches"),
      };
    },
  }),
});

function rowOf({ id, sessionId, terms: { on, repository, mayMerge }, firings, problem }: Watch): string[] {
  const what = `${describeTrigger(on)}${repository ? ` on ${repository.host}/${repository.path}` : ""}${mayMerge ? ", which it may merge" : ""}`;
  return [
    `  ${id.slice(0, 8)}`,
    `session ${sessionId.slice(0, 8)}`,
    plural(firings, "firing"),
    problem ? `${what}. ${problem}` : what,
  ];
}

async function unwatched(host: OpHost, repo: string | undefined, watches: Watch[]): Promise<string> {
  const { openRepository } = await import("../../../tools/forge/repository/repository.ts");
  const { forge, name } = await openRepository(host, repo);
  const [me, { items, total }] = await Promise.all([forge.me(), forge.pulls(MOST_PULLS)]);
  const here = watches.filter(({ terms: { repository } }) => `${repository?.host}/${repository?.path}` === name);
  const own = items.filter(({ author }) => author === me);
  const others = own.filter(({ number }) => !here.some((watch) => toldOf(watch).number === number));
  const among = total === items.length ? "" : `, among the latest ${MOST_PULLS},`;
  return [
    `${oneLine(me, 40)} has${among} ${plural(own.length, "open pull request")} on ${name}. Not watched: ${others.length}.`,
    ...others.map(({ number, title }) => `  #${number} ${oneLine(title, 80)}`),
    ...(others[0] ? [`To watch one: hearth watch add --pr ${others[0].number} "keep it green"`] : []),
  ].join("\n");
}
