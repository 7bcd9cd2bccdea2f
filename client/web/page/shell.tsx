import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { titleOf } from "../../ui/board/standing.ts";
import { type Board, useBoard } from "../../ui/board/use-board.ts";
import { Icon, type Place } from "../../ui/kit/index.ts";
import { placeAt } from "./routes.ts";
import { Screen } from "./screen.tsx";
import "./shell.css";
import { Sidebar } from "./sidebar.tsx";

const TITLES: Partial<Record<Place["view"], string>> = { new: "New task", usage: "Usage", watches: "Watches" };

export function Shell({ isLost }: { isLost: boolean }): JSX.Element {
  const [path, setPath] = useState(location.pathname);
  const main = useRef<HTMLElement>(null);
  const board = useBoard();
  const place = placeAt(path);
  const sessionId = place && "sessionId" in place ? place.sessionId : undefined;
  useEffect(() => {
    const follow = (): void => {
      setPath(location.pathname);
      main.current?.scrollTo(0, 0);
      main.current?.focus();
    };
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);
  const title = tabTitle(place, sessionId, board.data);
  useLayoutEffect(() => {
    document.title = title;
  }, [title]);
  return (
    <div class="shell">
      <button type="button" class="button skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <Sidebar place={place} board={board.data} />
      <main ref={main} tabIndex={-1}>
        <div role="status" class="connection">
          {isLost && (
            <p class="row tone-warn">
              <Icon name="spinner" />
              Reconnecting. What you have typed is kept.
            </p>
          )}
        </div>
        <Screen key={sessionId ?? path} place={place} board={board} />
      </main>
    </div>
  );
}

/** The count is of the questions that wait. */
function tabTitle(place: Place | undefined, sessionId: string | undefined, board: Board | undefined): string {
  const session = sessionId && board?.sessions.find((each) => each.sessionId.startsWith(sessionId));
  const name = session ? titleOf(session) : place && TITLES[place.view];
  const count = board?.approvals.length;
  return `${count ? `(${count}) ` : ""}${name ? `${name} · ` : ""}Hearth`;
}
