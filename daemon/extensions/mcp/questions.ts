import type { ElicitRequestParams, ElicitResult } from "@modelcontextprotocol/client";

/** A request under way, during which the server may ask the user something. */
export interface OpenCall {
  /** Calls with one owner have one person behind them. */
  owner: string | undefined;
  elicit(request: ElicitRequestParams, signal: AbortSignal): Promise<ElicitResult>;
  /** Adds a remark to the call's result. */
  note(text: string): void;
}

const UNCLEAR =
  "The server's question was declined: several sessions were using the server, and it does not say whom it asks. " +
  'Call again, or give its entry "shared": false.';

/** Takes a server's question to the call that it is about. The question itself names none. */
export class Questions {
  /** With the end of each one's last question, while it has any. */
  private readonly calls = new Map<OpenCall, Promise<unknown> | undefined>();

  async during<Result>(call: OpenCall, work: () => Promise<Result>): Promise<Result> {
    this.calls.set(call, undefined);
    try {
      return await work();
    } finally {
      this.calls.delete(call);
    }
  }

  async answer(request: ElicitRequestParams, signal: AbortSignal): Promise<ElicitResult> {
    const all = [...this.calls.keys()];
    const free = all.filter((call) => !this.calls.get(call));
    const candidates = free.length > 0 ? free : all;
    const [call] = candidates;
    if (!call || candidates.some(({ owner }) => owner !== call.owner)) {
      for (const each of candidates) each.note(UNCLEAR);
      return { action: "decline" };
    }
    const answer = Promise.resolve(this.calls.get(call))
      .then(() => call.elicit(request, signal))
      .catch((): ElicitResult => ({ action: "cancel" }));
    this.calls.set(call, answer);
    await answer;
    if (this.calls.get(call) === answer) this.calls.set(call, undefined);
    return answer;
  }
}
