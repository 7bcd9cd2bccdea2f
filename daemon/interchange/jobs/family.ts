import { randomUUID } from "node:crypto";
import type { Descent, Events } from "../common/conversation.ts";
import { exportSteps, type Spawn } from "../common/export-steps.ts";
import type { Log } from "../common/log.ts";

export interface Member {
  log: Log;
  /** Absent for the lead. */
  descent?: Descent;
}

/**
 * A log and then its sub-agents', each under a new id, as another tool wants them. `onOrphan` hears of a sub-agent
 * whose call is not exported. Write each member before taking the next.
 */
export async function* familyOf(log: Log, onOrphan: () => void, descent?: Descent): AsyncGenerator<Member> {
  const ids = new Map<string, string>();
  const newIdOf = (old: string): string => {
    const id = ids.get(old) ?? randomUUID();
    ids.set(old, id);
    return id;
  };
  async function* events(): ReturnType<Events> {
    for await (const event of log.events())
      yield event.type === "agent.spawned" ? { ...event, childSessionId: newIdOf(event.childSessionId) } : event;
  }
  yield { log: { ...log, events }, descent };

  const parentId = log.header.sourceId;
  let spawns: Spawn[] | undefined;
  for await (const child of log.subAgents()) {
    spawns ??= await spawnsIn(events);
    const sourceId = newIdOf(child.header.sourceId);
    const tasks = spawns.filter(({ childSessionId }) => childSessionId === sourceId);
    const below = { leadId: descent?.leadId ?? parentId, parentId, depth: (descent?.depth ?? 0) + 1, tasks };
    if (tasks.length === 0) onOrphan();
    else yield* familyOf({ ...child, header: { ...child.header, sourceId } }, onOrphan, below);
  }
}

async function spawnsIn(events: Events): Promise<Spawn[]> {
  const spawns: Spawn[] = [];
  for await (const step of exportSteps(events)) if (step.type === "reply") spawns.push(...step.spawns);
  return spawns;
}
