import { oneLine } from "../../../protocol/text.ts";
import type { CommandEntry, Completes, Flag } from "../../args/command.ts";
import { shortId } from "../../display/format.ts";
import { printableLine } from "../../display/printable.ts";

const LATEST_SESSIONS = 30;

type Table = Record<string, CommandEntry>;

export interface Candidate {
  word: string;
  about?: string;
}

/** What a half-typed word may become, after the words between `hearth` and it. */
export async function candidatesFor(table: Table, before: string[], start: string): Promise<Candidate[]> {
  return (await allAfter(table, before, start.startsWith("-"))).filter(({ word }) => word.startsWith(start));
}

async function allAfter(table: Table, before: string[], wantsFlag: boolean): Promise<Candidate[]> {
  const [first = "", ...rest] = before;
  const commands = Object.entries(table).map(([word, { about }]) => ({ word, about }));
  if (before.length === 0 && !wantsFlag) return [...commands, { word: "help", about: "Explain a command" }];
  if (first === "help") return rest.length === 0 ? commands : [];

  const isNamed = Object.hasOwn(table, first);
  const loaded = await table[isNamed ? first : "run"]?.load();
  const flags = Object.entries(loaded?.command.flags ?? {});
  const takingValue = (word: string | undefined): Flag | undefined =>
    flags.find(([name, { short, value }]) => value && (word === `--${name}` || (short && word === `-${short}`)))?.[1];

  const args = isNamed ? rest : before;
  const open = takingValue(args.at(-1));
  if (open) return listed(open.completes);
  if (wantsFlag)
    return [...flags.map(([name, { about }]) => ({ word: `--${name}`, about })), { word: "--help", about: "Explain" }];
  const place = args.filter((word, index) => !word.startsWith("-") && !takingValue(args[index - 1])).length;
  return listed(loaded?.command.completes?.[place]);
}

async function listed(completes: Completes = []): Promise<Candidate[]> {
  if (completes !== "sessions") return completes.map((word) => ({ word }));
  const { withHearth } = await import("../../args/connection.ts");
  // A Tab is no reason to start the daemon.
  const { sessions } = await withHearth((hearth) => hearth.call("session/list", { limit: LATEST_SESSIONS }), {
    autoStart: false,
  }).catch(() => ({ sessions: [] }));
  return sessions.map(({ sessionId, title }) => ({
    word: shortId(sessionId),
    about: printableLine(oneLine(title, 60)),
  }));
}
