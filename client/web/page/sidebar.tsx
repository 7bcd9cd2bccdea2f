import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { printableLine } from "../../display/printable.ts";
import { StateMark } from "../../ui/board/session-row.tsx";
import { byProject, projectName, standingOf, titleOf } from "../../ui/board/standing.ts";
import type { Board } from "../../ui/board/use-board.ts";
import { Button, Icon, Link, type Place } from "../../ui/kit/index.ts";
import { notifying } from "./host.ts";

/** Beyond this many, sessions at rest are left to the board. */
const RECENT = 12;
const ENTRIES = [
  ["inbox", "inbox", "Inbox"],
  ["new", "plus", "New task"],
  ["watches", "clock", "Watches"],
  ["usage", "chart", "Usage"],
] as const;

/** Beside the view, or on a phone a bar under it. */
export function Sidebar({ place, board }: { place?: Place; board?: Board }): JSX.Element {
  const [permission, setPermission] = useState(notifying);
  const open = place && "sessionId" in place ? place.sessionId : undefined;
  // By age, so that no session moves under the pointer when its state changes.
  const shown = board?.sessions
    .toSorted((a, b) => b.createdAt - a.createdAt)
    .filter((session, index) => index < RECENT || standingOf(session).icon !== "dot" || session.sessionId === open);
  const count = board?.approvals.length ?? 0;
  return (
    <nav class="sidebar" aria-label="Main" data-in-session={Boolean(open)}>
      <p class="brand">
        <Icon name="flame" />
        Hearth
      </p>
      <div class="places">
        {ENTRIES.map(([view, icon, name]) => (
          <Link key={view} to={{ view }} class="side-link" isCurrent={!open && place?.view === view}>
            <Icon name={icon} />
            {name}
            {view === "inbox" && count > 0 && <span class="count">{count}</span>}
          </Link>
        ))}
      </div>
      <div class="side-sessions">
        {byProject(shown ?? []).map(([project, sessions]) => (
          <div key={project}>
            <p class="clip">{projectName(project)}</p>
            {sessions.map((session) => (
              <Link
                key={session.sessionId}
                to={{ view: "session", sessionId: session.sessionId }}
                class="side-link"
                isCurrent={open !== undefined && session.sessionId.startsWith(open)}
              >
                <StateMark session={session} />
                <span class="clip" title={titleOf(session)}>
                  {/* Attempts share their title. */}
                  {session.worktree?.groupId && `${printableLine(session.worktree.branch)} · `}
                  {titleOf(session)}
                </span>
              </Link>
            ))}
          </div>
        ))}
      </div>
      {permission === "default" && (
        <Button kind="quiet" icon="bell" onClick={() => Notification.requestPermission().then(setPermission)}>
          Turn on notifications
        </Button>
      )}
    </nav>
  );
}
