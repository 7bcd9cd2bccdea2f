import type { ComponentChildren, JSX } from "preact";
import type { SessionInfo } from "../../../protocol/methods/methods.ts";
import { printableLine } from "../../display/printable.ts";
import { checksText } from "../board/session-row.tsx";
import { projectName, projectOf, standingOf, titleOf } from "../board/standing.ts";
import { Await, Badge, Icon, Link, type Place, useLoad } from "../kit/index.ts";
import "./session.css";

const EVERY_MS = 1000;
const TABS = { session: "Conversation", review: "Changes", attempts: "Attempts", watches: "Watches" };

type Tab = keyof typeof TABS;

interface FrameProps {
  sessionId: string;
  tab: Tab;
  /** The tabs that the host has views for. By default, all. */
  tabs?: Tab[];
  children(info: SessionInfo): ComponentChildren;
}

/** A session's heading and tabs, around whichever tab is open. */
export function SessionFrame({ sessionId, tab, tabs = Object.keys(TABS) as Tab[], children }: FrameProps): JSX.Element {
  const loaded = useLoad((client) => client.call("session/get", { sessionId }), [sessionId], EVERY_MS);
  return (
    <div class="session">
      {!loaded.data && <h1 class="unseen">Session</h1>}
      <Await loaded={loaded}>
        {(info) => (
          <>
            <Heading info={info} tab={tab} offered={tabs} />
            <div class="session-body">{children(info)}</div>
          </>
        )}
      </Await>
    </div>
  );
}

function Heading({ info, tab, offered }: { info: SessionInfo; tab: Tab; offered: Tab[] }): JSX.Element {
  const { sessionId, parentId, worktree, watching, goal } = info;
  // Without its worktree a session is in the main checkout, whose branch matters only while a turn runs there.
  const isDiscarded = worktree?.state === "discarded" && info.state === "idle";
  const branch = isDiscarded ? `${worktree.branch} (discarded)` : info.branch;
  const { text, tone, icon } = standingOf(info);
  const up: Place = parentId ? { view: "session", sessionId: parentId } : { view: "inbox" };
  const tabs = offered.filter((view) => view !== "attempts" || worktree?.groupId);
  return (
    <header class="session-head">
      <Link to={up} class="button quiet icon-only">
        <Icon name="back" />
        <span class="unseen">{parentId ? "Back to the lead" : "Back to the inbox"}</span>
      </Link>
      <div class="session-title">
        <div class="row">
          <h1 class="clip">{titleOf(info)}</h1>
          <Badge tone={tone} icon={icon === "dot" ? undefined : icon}>
            {text}
          </Badge>
        </div>
        <p class="row muted">
          <span class="clip">{projectName(projectOf(info))}</span>
          {branch && (
            <>
              <Icon name="branch" />
              <span class="clip">{printableLine(branch)}</span>
            </>
          )}
          {goal && (
            <>
              <Icon name="goal" />
              <span class="clip">{checksText(info)}</span>
            </>
          )}
        </p>
      </div>
      <nav class="tabs" aria-label="Session">
        {tabs.map((view) => (
          <Link key={view} to={{ view, sessionId }} isCurrent={view === tab}>
            {TABS[view]}
            {view === "watches" && watching && <Badge>{watching.count}</Badge>}
          </Link>
        ))}
      </nav>
    </header>
  );
}
