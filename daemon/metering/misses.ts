import type { CacheMiss } from "../../protocol/content/cost.ts";
import type { EventOf } from "../../protocol/events/events.ts";
import { RESTARTS } from "../agent/history/history.ts";
import type { Transcript } from "../log/transcript.ts";

type Served = EventOf<"request.served">;

export interface Sent extends Pick<Served, "purpose" | "provider" | "model" | "prefixHash" | "effort" | "usage"> {
  sentAt: number;
  /** It follows a request that was refused as invalid, so part of the history was left out. */
  isRepair: boolean;
}

/** Why a request read nothing from the cache, or less than the one before it left there. */
export function explainMiss(request: Sent, transcript: Transcript): CacheMiss | undefined {
  const { cacheRead, cacheWrite } = request.usage;
  // An estimate that shows no cache says nothing about it.
  if (request.usage.estimated && cacheRead + cacheWrite === 0) return undefined;
  const last = transcript.last("request.served");
  // With searches, a request's usage is the sum of several passes, and so more than the cache holds.
  const left = !last || last.searches ? 0 : last.usage.cacheRead + last.usage.cacheWrite;
  if (cacheRead > 0 && cacheRead >= left) return undefined;

  if (!last) return "first";
  if (last.provider !== request.provider || last.model !== request.model) return "model";
  if (last.prefixHash !== request.prefixHash) return "prefix";
  if ((transcript.lastOf(...RESTARTS)?.seq ?? 0) > last.seq) return "compacted";
  const hasExpired = last.expiresAt !== undefined && request.sentAt >= last.expiresAt;
  // Results are pruned when the cache has expired, and are then not the cause.
  if (!hasExpired && transcript.last("history.pruned", ({ seq }) => seq > last.seq)) return "pruned";
  if (transcript.last("session.undone", ({ seq, what }) => seq > last.seq && what !== "files")) return "rewound";
  if (request.isRepair && request.purpose === "reply") return "repaired";
  if (transcript.last("history.repaired", ({ seq, keptImages }) => seq > last.seq && keptImages !== undefined))
    return "repaired";
  if (hasExpired) return "expired";
  if (last.usage.cacheRead + last.usage.cacheWrite === 0) return cacheWrite > 0 ? "first" : "uncached";
  if (last.effort !== request.effort) return "effort";
  return request.purpose === "summary" ? "compacted" : "unknown";
}
