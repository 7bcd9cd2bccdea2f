import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Approval } from "../../../protocol/methods/methods.ts";
import { oneLine } from "../../../protocol/text.ts";
import { BoardReader, type BoardState } from "../../display/board.ts";
import { printableLine } from "../../display/printable.ts";
import { type Host, type Loaded, useLoad, useUi } from "../kit/index.ts";
import { standingOf, titleOf } from "./standing.ts";

const EVERY_MS = 1000;

export interface Board extends BoardState {
  approvals: Approval[];
}

/** Keeps reading the sessions and their questions, and tells the host of news. A window needs only one. */
export function useBoard(): Loaded<Board> {
  const { client, host } = useUi();
  const reader = useMemo(() => new BoardReader(client), [client]);
  const board = useLoad(
    async (): Promise<Board> => {
      const [state, { approvals }] = await Promise.all([reader.read(), client.call("approval/list", {})]);
      return { ...state, approvals };
    },
    [reader],
    EVERY_MS,
  );
  const known = useRef<Map<string, News> | undefined>(undefined);
  useLayoutEffect(() => {
    if (!board.data) return;
    const news = newsOf(board.data);
    // What the first reading finds is no news.
    for (const [key, each] of news) if (known.current && !known.current.has(key)) host.notify(each);
    known.current = news;
  }, [board.data]);
  return board;
}

type News = Parameters<Host["notify"]>[0];

function newsOf({ approvals, sessions }: Board): Map<string, News> {
  const news = new Map<string, News>();
  for (const { approvalId, summary } of approvals)
    news.set(approvalId, {
      title: "Hearth needs an answer",
      body: printableLine(oneLine(summary, 200)),
      place: { view: "inbox" },
    });
  for (const session of sessions) {
    const { sessionId, state, outcome, rest } = session;
    const { text } = standingOf(session);
    if (state === "idle" ? outcome : rest?.needsClient)
      news.set(sessionId + text, { title: text, body: titleOf(session), place: { view: "session", sessionId } });
  }
  return news;
}
