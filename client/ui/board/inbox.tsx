import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { plural } from "../../../protocol/text.ts";
import type { BoardSession } from "../../display/board.ts";
import { shortId } from "../../display/format.ts";
import { printableLine } from "../../display/printable.ts";
import { clockTime } from "../../display/time.ts";
import { liveIds, withSummaries } from "../../display/work.ts";
import { Await, Button, Empty, Icon, Link, type Loaded, Notice, useAction, useLoad } from "../kit/index.ts";
import { QuestionCard } from "../questions/question.tsx";
import { SessionRow } from "./session-row.tsx";
import { byProject, projectName, projectOf, titleOf } from "./standing.ts";
import type { Board } from "./use-board.ts";

const SUMMARIES_EVERY_MS = 3000;
const TYPING_MS = 200;
const MOST_FOUND = 100;

/** The questions that wait, and then the sessions. */
export function InboxView({ board }: { board: Loaded<Board> }): JSX.Element {
  return (
    <div class="view">
      <header>
        <h1>Inbox</h1>
        {board.data && <p class="muted view-lede">{summaryOf(board.data)}</p>}
      </header>
      <Await loaded={board}>
        {(data) => (
          <>
            {data.pausedSince !== undefined && <Paused since={data.pausedSince} />}
            {data.approvals.length > 0 && <Questions board={data} onAnswered={board.reload} />}
            <Sessions sessions={data.sessions} />
          </>
        )}
      </Await>
    </div>
  );
}

function summaryOf({ approvals, sessions }: Board): string {
  const running = sessions.filter(({ state }) => state === "running").length;
  const ended = sessions.filter(({ state, outcome }) => state === "idle" && outcome).length;
  return [
    approvals.length > 0 ? `${plural(approvals.length, "question")} for you` : "Nothing needs an answer",
    running > 0 && `${running} at work`,
    ended > 0 && `${ended} to look at`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function Paused({ since }: { since: number }): JSX.Element {
  const { run, error, isBusy } = useAction();
  return (
    <Notice tone={error ? "danger" : "warn"} icon="pause">
      <div class="row wrap">
        <span class="grow">{error ?? `All goals and watches are paused, since ${clockTime(since)}.`}</span>
        <Button isCompact disabled={isBusy} onClick={() => run((client) => client.call("work/unpause", {}))}>
          Go on
        </Button>
      </div>
    </Notice>
  );
}

function Questions({ board, onAnswered }: { board: Board; onAnswered(): void }): JSX.Element {
  return (
    <section class="stack" aria-label="Questions">
      {board.approvals.map((approval) => {
        const { approvalId, sessionId } = approval;
        const session = board.sessions.find((each) => each.sessionId === sessionId);
        const source = (
          <Link to={{ view: "session", sessionId }} class="question-source clip">
            {session ? `${projectName(projectOf(session))} · ${titleOf(session)}` : `Session ${shortId(sessionId)}`}
          </Link>
        );
        return <QuestionCard key={approvalId} approval={approval} source={source} onAnswered={onAnswered} />;
      })}
    </section>
  );
}

function Sessions({ sessions }: { sessions: BoardSession[] }): JSX.Element {
  const [typed, setTyped] = useState("");
  const [query, setQuery] = useState("");
  useEffect(() => {
    const timer = setTimeout(setQuery, TYPING_MS, typed.trim());
    return () => clearTimeout(timer);
  }, [typed]);
  const work = useLoad(
    (client) => client.call("review/summaries", { sessionIds: liveIds(sessions) }),
    [],
    SUMMARIES_EVERY_MS,
  );
  if (sessions.length === 0)
    return (
      <div class="card">
        <Empty icon="flame" title="No sessions yet">
          <p>Give Hearth a task here or in a terminal. Its questions and its results come to this page.</p>
          <Link to={{ view: "new" }} class="button primary first-task">
            Start a task
          </Link>
        </Empty>
      </div>
    );
  return (
    <section class="stack board" aria-label="Sessions">
      <div class="row">
        <h2 class="grow">Sessions</h2>
        <label class="search">
          <Icon name="search" />
          <input
            class="input"
            type="search"
            aria-label="Search sessions"
            placeholder="Search sessions"
            maxLength={1000}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </label>
      </div>
      {work.error && <p class="small muted">Changed files are left out: {work.error}</p>}
      {query ? <Found query={query} /> : <Projects sessions={withSummaries(sessions, work.data?.summaries ?? [])} />}
    </section>
  );
}

function Found({ query }: { query: string }): JSX.Element {
  const found = useLoad((client) => client.call("session/list", { query, limit: MOST_FOUND }), [query]);
  return (
    <Await loaded={found}>
      {({ sessions, nextCursor }) => (
        <>
          {sessions.length === 0 && (
            <Empty icon="search" title="No session matches">
              One message or title must hold all of the words.
            </Empty>
          )}
          <Projects sessions={sessions} />
          {nextCursor !== undefined && (
            <p class="small muted">These are the latest {MOST_FOUND}. Add a word to find others.</p>
          )}
        </>
      )}
    </Await>
  );
}

function Projects({ sessions }: { sessions: BoardSession[] }): JSX.Element {
  return (
    <>
      {byProject(sessions).map(([project, members]) => (
        <div key={project} class="card project">
          <div class="row project-head">
            <Icon name="folder" />
            <h3>{projectName(project)}</h3>
            <span class="clip muted">{printableLine(project)}</span>
          </div>
          <ul>
            {members.map((session) => (
              <SessionRow key={session.sessionId} session={session} />
            ))}
          </ul>
        </div>
      ))}
    </>
  );
}
