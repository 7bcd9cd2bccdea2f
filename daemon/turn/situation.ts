import type { EventBody } from "../../protocol/events/events.ts";
import type { Settings } from "../../protocol/settings/settings.ts";
import { Folder } from "../../tools/folder.ts";
import { briefing } from "../agent/prompt/briefing.ts";
import { describeFolder, describeOccasion, todayFor } from "../agent/prompt/situation.ts";
import type { Policy } from "../approvals/policy.ts";
import type { ScheduledTurn, TurnServices } from "./services.ts";
import type { Toolset } from "./toolset.ts";

const TOPIC = "situation";
/** An agent with none of these could not find out about the folder, and so is not told. */
const LOOKING_TOOLS = ["list_dir", "glob", "bash"];

/**
 * Tells the model where it is. This is a message, so that sessions share a prefix, and it has a digest, so that it is
 * repeated after a summary. It is told anew only for another day, folder, mode or company.
 */
export async function situationNews(
  { workspaces }: Pick<TurnServices, "workspaces">,
  { sessionId, turnId, prompt, caller, transcript, signal }: ScheduledTurn,
  { cwd, settings, policy, toolset }: { cwd: string; settings: Settings; policy: Policy; toolset: Toolset },
): Promise<EventBody[]> {
  const isTakenUp = transcript.last("assistant.message")?.turnId === turnId;
  if (prompt.compact || isTakenUp) return [];
  const { mode } = policy.permissions();
  const occasion = describeOccasion({ date: todayFor(caller.env), mode, isAttended: toolset.isAttended });
  const { digest } = briefing(TOPIC, `${cwd}\n${occasion}`);
  if (digest === transcript.lastDigest(TOPIC)) return [];

  const lines = [occasion];
  if (LOOKING_TOOLS.some((name) => toolset.tools.has(name))) {
    const { host } = workspaces.open({ cwd, caller, settings, signal, sessionId, turnId });
    const { restrictionOn } = policy.rules(host.folder);
    const folder = new Folder(cwd, host.folder.userHome, (place) => host.folder.refusal(place) ?? restrictionOn(place));
    lines.push(...(await describeFolder({ ...host, folder })));
  }
  return [{ type: "context.added", topic: TOPIC, digest, text: lines.join("\n") }];
}
