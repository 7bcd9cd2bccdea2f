import { resolve } from "node:path";
import { columns, oneLine } from "../../../protocol/text.ts";
import { ANY_NUMBER, defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { settingValue } from "../../args/setting-value.ts";
import { contextTable, shortId } from "../../display/format.ts";
import { printableLine } from "../../display/printable.ts";
import type { Hearth, Session } from "../../sdk/index.ts";
import { note, print } from "../io/output.ts";

interface Verb {
  words: [fewest: number, most: number];
  run(session: Session, words: string[], hearth: Hearth): Promise<unknown>;
}

const VERBS: Record<string, Verb> = {
  rename: { words: [1, ANY_NUMBER], run: (session, words) => session.update({ title: words.join(" ") }) },
  move: { words: [1, 1], run: (session, [folder = ""]) => session.update({ cwd: resolve(folder) }) },
  set: {
    words: [2, 2],
    run: (session, [key = "", value = ""]) => session.update({ settings: { [key]: settingValue(key, value) } }),
  },
  turns: { words: [0, 0], run: listTurns },
  context: {
    words: [0, 0],
    run: async ({ id: sessionId }, _words, hearth) =>
      print(contextTable(await hearth.call("session/context", { sessionId }))),
  },
  fork: { words: [0, 1], run: async (session, [turnId]) => print((await session.fork(turnId)).id) },
  delete: {
    words: [0, 0],
    async run({ id: sessionId }, _words, hearth) {
      await hearth.call("session/delete", { sessionId });
      note(`Deleted session ${shortId(sessionId)}.`);
    },
  },
};

export const command = defineCommand({
  usage: "hearth session VERB ID [ARGS]",
  details: [
    "  rename ID TITLE...   Give it a title",
    "  move ID DIR          Work in another folder from now on",
    "  set ID KEY VALUE     Change one of its settings",
    "  turns ID             List its turns",
    "  context ID           Show what fills the model's window",
    "  fork ID [TURN]       Copy it up to the end of a turn, and print the copy's id",
    "  delete ID            Delete it for good",
  ].join("\n"),
  completes: [Object.keys(VERBS), "sessions"],
  example: "hearth session set 3fa8 effort low",
  flags: {},
  words: [2, ANY_NUMBER],
  async run([name = "", id = "", ...words]) {
    const verb = Object.hasOwn(VERBS, name) ? VERBS[name] : undefined;
    if (!verb) throw new UsageError(`There is no verb "${name}".`);
    if (words.length < verb.words[0] || words.length > verb.words[1])
      throw new UsageError(`Wrong number of arguments for ${name}.`);
    await withHearth(async (hearth) => verb.run(await hearth.openSession(id), words, hearth));
    return EXIT.done;
  },
});

async function listTurns(session: Session): Promise<void> {
  const turns = new Map<string, { text: string; status: string }>();
  const stop = await session.watch({
    onEvent(event) {
      if (event.type === "user.message" && !turns.has(event.turnId))
        turns.set(event.turnId, { text: event.text, status: "under way" });
      if (event.type === "turn.ended") Object.assign(turns.get(event.turnId) ?? {}, { status: event.status });
      if (event.type === "session.undone" && event.what !== "files")
        for (const turnId of event.turnIds) Object.assign(turns.get(turnId) ?? {}, { status: "rewound" });
    },
  });
  stop();
  const rows = [...turns].map(([id, { text, status }]) => [shortId(id), status, printableLine(oneLine(text, 80))]);
  print(columns([["TURN", "STATUS", "PROMPT"], ...rows]));
}
