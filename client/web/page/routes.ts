import type { Place } from "../../ui/kit/index.ts";

const OF_SESSION = /^\/sessions\/([\w-]+)(?:\/(review|attempts|watches))?\/?$/;

export function pathOf(place: Place): string {
  if ("sessionId" in place && place.sessionId)
    return `/sessions/${place.sessionId}${place.view === "session" ? "" : `/${place.view}`}`;
  return place.view === "inbox" ? "/" : `/${place.view}`;
}

export function placeAt(path: string): Place | undefined {
  const [, sessionId, tab] = OF_SESSION.exec(path) ?? [];
  if (sessionId) return { view: (tab as "review" | "attempts" | "watches" | undefined) ?? "session", sessionId };
  const view = (["inbox", "new", "usage", "watches"] as const).find((view) => pathOf({ view }) === path);
  return view && { view };
}
