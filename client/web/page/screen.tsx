import type { JSX } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { messageOf } from "../../../protocol/errors.ts";
import { InboxView } from "../../ui/board/inbox.tsx";
import { projectOf } from "../../ui/board/standing.ts";
import type { Board } from "../../ui/board/use-board.ts";
import { NewTaskView } from "../../ui/compose/new-task.tsx";
import { Empty, Failure, Link, type Loaded, type Place } from "../../ui/kit/index.ts";
import { ConversationView } from "../../ui/session/conversation.tsx";
import { SessionFrame } from "../../ui/session/frame.tsx";
import { lazy } from "./lazy.tsx";

const ReviewView = lazy(async () => (await import("../../ui/review/review-view.tsx")).ReviewView);
const AttemptsView = lazy(async () => (await import("../../ui/review/attempts-view.tsx")).AttemptsView);
const WatchesView = lazy(async () => (await import("../../ui/watches/watches-view.tsx")).WatchesView);
const UsageView = lazy(async () => (await import("../../ui/usage/usage-view.tsx")).UsageView);

/** The view for a place. A fault in drawing it leaves the rest of the page standing. */
export function Screen({ place, board }: { place?: Place; board: Loaded<Board> }): JSX.Element {
  const [fault, retry] = useErrorBoundary((error) => console.error(error));
  if (fault) return <Failure error={messageOf(fault)} onRetry={retry} />;
  switch (place?.view) {
    case "inbox":
      return <InboxView board={board} />;
    case "new": {
      const latest = board.data?.sessions.toSorted((a, b) => b.updatedAt - a.updatedAt) ?? [];
      return <NewTaskView folders={[...new Set(latest.map(projectOf))]} />;
    }
    case "session":
      return (
        <SessionFrame sessionId={place.sessionId} tab={place.view}>
          {(info) => <ConversationView info={info} />}
        </SessionFrame>
      );
    case "review":
    case "attempts": {
      const View = place.view === "review" ? ReviewView : AttemptsView;
      return (
        <SessionFrame sessionId={place.sessionId} tab={place.view}>
          {({ sessionId }) => <View sessionId={sessionId} />}
        </SessionFrame>
      );
    }
    case "watches":
      if (!place.sessionId) return <WatchesView />;
      return (
        <SessionFrame sessionId={place.sessionId} tab={place.view}>
          {({ sessionId }) => <WatchesView sessionId={sessionId} />}
        </SessionFrame>
      );
    case "usage":
      return <UsageView />;
    default:
      return (
        <div class="view">
          <h1>Not found</h1>
          <Empty icon="search" title="There is nothing at this address">
            <Link to={{ view: "inbox" }}>Go to the inbox</Link>
          </Empty>
        </div>
      );
  }
}
