import { statSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "../../protocol/content/content.ts";
import type { Place } from "../folder.ts";
import { isPresent } from "../sandbox/placeholders.ts";
import { parse } from "../syntax/parser.ts";
import { FILE_TOOLS } from "./file-tools.ts";
import { PROGRAMS } from "./programs.ts";
import type { StandIn } from "./stand-in.ts";

const LONGEST_COMMAND = 4000;

/** The calls that do all of what a call of Claude Code's would. Throws, with the reason, if there are none. */
export async function standInsFor(tool: string, input: JsonObject): Promise<StandIn[]> {
  if (tool !== "Bash") {
    const standIn = FILE_TOOLS.get(tool)?.safeParse(input).data;
    if (!standIn) throw new Error("No op does all that this call asks for.");
    return [standIn];
  }
  const { command } = input;
  const commands =
    typeof command === "string" && command.length <= LONGEST_COMMAND && (await parse("commandSequence", command));
  if (!commands) throw new Error("It is more than a few plain commands in a row.");
  return commands.flatMap(translate);
}

function translate([program = "", ...args]: string[]): StandIn[] {
  const translation = PROGRAMS.get(program);
  if (!translation) throw new Error(`No op stands in for ${program}.`);
  const refusal = `No op does what ${program} does with these arguments.`;
  let standIns: StandIn[] | undefined;
  try {
    standIns = translation(args);
  } catch (cause) {
    throw new Error(refusal, { cause });
  }
  if (!standIns?.length) throw new Error(refusal);
  return standIns;
}

export function isWhatItNeeds({ real, shown }: Place, { needs }: StandIn): boolean {
  if (["repository", "github", "gitlab"].includes(needs)) return shown === "." && isPresent(join(real, ".git"));
  const stats = statSync(real, { throwIfNoEntry: false });
  const kind = stats ? (stats.isFile() ? "file" : stats.isDirectory() && "folder") : "nothing";
  return kind !== false && needs.includes(kind);
}
