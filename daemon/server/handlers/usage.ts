import { startOfDay } from "../../metering/budgets.ts";
import type { Handlers } from "../requests/handler.ts";
import { visibleFolders } from "../requests/rights.ts";

const DEFAULT_DAYS = 30;
const MOST_REQUESTS = 1000;

export const usageHandlers = {
  async "usage/report"({ by, days, sessionId }, connection, { store }) {
    const session = sessionId === undefined ? undefined : store.sessions.get(sessionId);
    const since = session && days === undefined ? 0 : startOfDay((days ?? DEFAULT_DAYS) - 1);
    const filter = {
      since,
      sessionId: session?.id,
      projects: visibleFolders(connection, () => store.ledger.projects()),
    };
    return {
      since,
      ...(await store.ledger.totals(by, filter)),
      requests: session && store.ledger.requests(filter, MOST_REQUESTS),
    };
  },
} satisfies Partial<Handlers>;
