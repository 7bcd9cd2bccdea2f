import { isAbsolute, resolve } from "node:path";
import * as z from "zod";
import type { JsonObject } from "../../../protocol/content/content.ts";
import { isSwitchedOn } from "../../../protocol/environment.ts";
import { messageOf } from "../../../protocol/errors.ts";
import { oneLine } from "../../../protocol/text.ts";
import { hasOtherLinks } from "../../../tools/changes/disk.ts";
import { realPathOf } from "../../../tools/folder.ts";
import { type Advised, advice } from "../../../tools/guard/advice.ts";
import type { StandIn } from "../../../tools/guard/stand-in.ts";
import { defineTool } from "../../../tools/tool.ts";
import { agentScreen } from "../../approvals/agent-screen.ts";
import type { Op, OpHost } from "./op.ts";

/** A call of one of Claude Code's tools. */
export interface Attempt {
  tool: string;
  input: JsonObject;
  /** Where its relative paths start, if not in the working folder. */
  from?: string;
}

export interface Verdict {
  blocks: boolean;
  reason: string;
}

export const guard: Op = defineTool({
  name: "guard",
  args: ["command..."],
  description: "Say what `hearth guard` would do with a shell command. It is not run.",
  level: "read",
  input: z.strictObject({ command: z.string().min(1) }),
  prepare: (input, host) => ({
    summary: `guard ${oneLine(input.command, 80)}`,
    async execute() {
      const { blocks, reason } = await judgeAttempt({ tool: "Bash", input }, host);
      return { text: `${blocks ? "Blocked" : "Allowed"}. ${reason}`, outcome: blocks ? "blocked" : "allowed" };
    },
  }),
});

/** Whatever goes wrong on the way is a reason to leave the call alone. */
export async function judgeAttempt(attempt: Attempt, host: OpHost): Promise<Verdict> {
  const { guard: reach } = host.use.settings;
  if (reach === "off" || (reach === "shell" && attempt.tool !== "Bash"))
    return { blocks: false, reason: `The setting guard is ${reach}.` };
  try {
    const { root } = host.folder;
    const from = realPathOf(resolve(root, attempt.from ?? "."));
    const lines = [advice(await callsFor(attempt, from, host), from === root ? undefined : root)];
    if (attempt.tool === "Bash") lines.push("If that leaves out what you need, put `command` in front of your own.");
    return { blocks: true, reason: lines.join("\n") };
  } catch (error) {
    return { blocks: false, reason: messageOf(error) };
  }
}

/** Throws unless an agent could make every one of the calls. */
async function callsFor(attempt: Attempt, from: string, host: OpHost): Promise<Advised[]> {
  const { folder, ops, services, use } = host;
  const { standInsFor, isWhatItNeeds } = await import("../../../tools/guard/stand-ins.ts");
  const standIns = await standInsFor(attempt.tool, attempt.input);
  for (const standIn of standIns) await requireForge(standIn, host);
  const { env } = use.caller;
  const { restrictionOn } = agentScreen(services, folder, env);
  const mayWrite = use.settings.mode !== "plan" && !isSwitchedOn(env.HEARTH_READ_ONLY);
  return standIns.map((standIn) => {
    const tool = ops.get(standIn.tool);
    // After a symlink, `..` leads the shell to another place than it leads us.
    if (!tool || tool.isCustom || !standIn.path || /^[./]*[^./].*\/\.\.(\/|$)/s.test(standIn.path))
      throw new Error("No op can do that here.");
    const place = folder.locate(isAbsolute(standIn.path) ? standIn.path : resolve(from, standIn.path));
    if (!place.inside || restrictionOn(place)) throw new Error(`An agent's ops may not touch ${place.shown}.`);
    if (!isWhatItNeeds(place, standIn)) throw new Error(`${place.shown} is no ${standIn.needs}.`);
    if (tool.level !== "read" && (!mayWrite || hasOtherLinks(place.real)))
      throw new Error(`An agent's ops may not write ${place.shown}.`);
    const path = place.shown === "." ? undefined : place.shown.replace(/^[~@]/, "./$&");
    const fields = Object.entries({ path, ...standIn.input }).filter(([, value]) => value !== undefined);
    return { tool, input: Object.fromEntries(fields) };
  });
}

async function requireForge({ needs, input }: StandIn, host: OpHost): Promise<void> {
  if (needs !== "github" && needs !== "gitlab") return;
  const { openRepository } = await import("../../../tools/forge/repository/repository.ts");
  const { name, account } = await openRepository(host, input?.repo?.toString());
  if (account.kind !== needs) throw new Error(`${name} is not on ${needs}.`);
}
