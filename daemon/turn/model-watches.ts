import { DEFAULT_BUDGET_USD } from "../../protocol/content/goal.ts";
import { HearthError } from "../../protocol/errors.ts";
import { ToolError } from "../../tools/tool.ts";
import type { AgentHost } from "../agent/tools/agent-tool.ts";
import type { Policy } from "../approvals/policy.ts";
import { leadOf } from "../log/family.ts";
import type { Transcript } from "../log/transcript.ts";
import type { Turn } from "../log/turn.ts";
import { infoOfWatch } from "../store/watches.ts";
import type { TurnServices } from "./services.ts";

const MOST_IN_A_SESSION = 20;
const MOST_UNPROMPTED_TURNS = 100;

/** The watches that a model sets. They get the rights of its turn, and cannot renew each other without end. */
export function watchesOf({ store, watches }: TurnServices, turn: Turn, policy: Policy): AgentHost["watches"] {
  const { sessionId, prompt, caller, transcript } = turn;
  const own = () => store.watches.list(sessionId).filter(({ terms }) => terms.setBy === "model");
  return {
    async add(order) {
      if (leadOf(store, turn).sessionId !== sessionId) throw new ToolError("A sub-agent cannot set a watch.");
      if (own().length >= MOST_IN_A_SESSION)
        throw new ToolError(`You have ${MOST_IN_A_SESSION} watches. Remove one first.`);
      const { turns, usd } = sinceLastTyped(transcript);
      if (turns >= MOST_UNPROMPTED_TURNS || usd >= DEFAULT_BUDGET_USD)
        throw new ToolError(
          "Watches have kept this session going for as long as they may. Say where things stand, and stop.",
        );
      const turnUsd = store.lasting.get(sessionId, turn.turnId)?.budgetUsd ?? Infinity;
      const budgetUsd = Math.min(DEFAULT_BUDGET_USD - usd, turnUsd - store.ledger.costOfTurn(sessionId).knownUsd);
      if (budgetUsd <= 0) throw new ToolError("This turn has spent its budget, so none is left for a watch.");
      const setter = { caller: { ...caller, role: prompt.role }, settings: prompt.settings, isModel: true };
      const limited = { ...order, budgetUsd, maxFirings: MOST_UNPROMPTED_TURNS - turns };
      const keeper = await watches.load();
      try {
        return await keeper.add(store.sessions.get(sessionId), limited, { ...setter, mode: policy.permissions().mode });
      } catch (error) {
        throw error instanceof HearthError ? new ToolError(error.message) : error;
      }
    },
    async remove(watchId) {
      const keeper = await watches.load();
      const watch = own().find(({ id }) => id.startsWith(watchId));
      const ids = own().map(({ id }) => id.slice(0, 8));
      if (!watch) throw new ToolError(`You have set no watch ${watchId}. Yours are: ${ids.join(", ") || "none"}.`);
      keeper.end(watch, prompt.by, { cause: "removal", reason: "The model removed it." });
      return infoOfWatch(watch);
    },
  };
}

/** What watches have started since a person or an agent last prompted the session. */
function sinceLastTyped({ events }: Transcript): { turns: number; usd: number } {
  const since = events.slice(
    events.findLastIndex((event) => event.type === "user.message" && event.origin !== "watch") + 1,
  );
  const fired = new Set(since.flatMap((event) => (event.type === "user.message" ? event.turnId : [])));
  const costs = since.map(
    (event) => (event.type === "turn.ended" && fired.has(event.turnId) && event.cost?.knownUsd) || 0,
  );
  return { turns: fired.size, usd: costs.reduce((sum, usd) => sum + usd, 0) };
}
