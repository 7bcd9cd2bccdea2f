import { isError } from "../../protocol/errors.ts";
import type { Delta, SessionEvent } from "../../protocol/events/events.ts";
import type { Client } from "./client.ts";
import { applyDelta, applyEvent, createView } from "./view/reducer.ts";
import type { Change, SessionView } from "./view/view.ts";
import type { WatchOptions } from "./watcher.ts";

export interface PagedSessionOptions extends Omit<WatchOptions, "after" | "onEvent" | "onDelta"> {
  /** The most events in a page. */
  pageSize?: number;
  /** Told of what happens after the first page. */
  onChange?(change: Change): void;
}

/**
 * A live view that starts with the end of a session and grows backwards on request. Until `hasEarlier` is false, the
 * view and its totals cover only the loaded events: `session/get` and `approval/list` answer for the whole session.
 * The plan is the latest, however old it is.
 */
export class PagedSession {
  view: SessionView = createView({ keepsHistory: true });
  close: () => void = () => {};
  private loading: Promise<void> | undefined;

  /** Takes an id or a unique prefix of one. */
  static async open(client: Client, id: string, options: PagedSessionOptions = {}): Promise<PagedSession> {
    const { sessionId, events } = await client.call("session/events", { sessionId: id, limit: options.pageSize });
    const paged = new PagedSession(client, sessionId, options.pageSize, events);
    if (paged.hasEarlier && paged.view.plan.length === 0) await paged.loadPlan();
    const onEvent = (event: SessionEvent): void => {
      paged.events.push(event);
      const change = applyEvent(paged.view, event);
      options.onChange?.(change);
    };
    const onDelta = (delta: Delta): void => {
      const change = applyDelta(paged.view, delta);
      options.onChange?.(change);
    };
    paged.close = await client.watch(sessionId, { ...options, after: paged.view.seq, onEvent, onDelta });
    return paged;
  }

  private constructor(
    private readonly client: Client,
    readonly sessionId: string,
    private readonly pageSize: number | undefined,
    private events: SessionEvent[],
  ) {
    this.rebuild();
  }

  get hasEarlier(): boolean {
    return (this.events[0]?.seq ?? 1) > 1;
  }

  /** Replaces `view` with one that starts a page earlier. Calls that overlap share one page. */
  loadEarlier(): Promise<void> {
    this.loading ??= this.prependPage().finally(() => {
      this.loading = undefined;
    });
    return this.loading;
  }

  private async loadPlan(): Promise<void> {
    const params = { sessionId: this.sessionId, before: this.view.seq + 1, limit: 1, type: "plan.updated" };
    const page = await this.client.call("session/events", params).catch((error) => {
      // An older daemon cannot choose by type.
      if (!isError(error, "InvalidParams")) throw error;
    });
    const [last] = page?.events ?? [];
    if (last?.type === "plan.updated") this.view.plan = last.steps;
  }

  private async prependPage(): Promise<void> {
    const { sessionId, pageSize: limit } = this;
    const { events } = await this.client.call("session/events", { sessionId, before: this.events[0]?.seq, limit });
    this.events = events.concat(this.events);
    const { partial, activity, runningCall, plan } = this.view;
    this.rebuild();
    this.view.plan = plan;
    // No event holds what deltas have brought since the last one.
    const { phase = this.view.activity.phase, incoming, output, urls } = activity;
    Object.assign(this.view.activity, { phase, incoming, output, urls });
    this.view.partial = partial;
    if (this.view.runningCall) this.view.runningCall.output = runningCall?.output ?? "";
  }

  private rebuild(): void {
    this.view = createView({ keepsHistory: true });
    for (const event of this.events) applyEvent(this.view, event);
  }
}
