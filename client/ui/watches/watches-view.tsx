import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { dollars } from "../../../protocol/content/money.ts";
import type { WatchInfo } from "../../../protocol/content/watch.ts";
import type { SessionInfo } from "../../../protocol/methods/methods.ts";
import { oneLine } from "../../../protocol/text.ts";
import type { Client } from "../../core/client.ts";
import { shortId } from "../../display/format.ts";
import { awaited } from "../../display/lasting.ts";
import { printable, visible } from "../../display/printable.ts";
import { clockTime } from "../../display/time.ts";
import { titleOf } from "../board/standing.ts";
import { Said } from "../code/said.tsx";
import { Await, Badge, Button, Dialog, Empty, Icon, Link, Notice, useAction, useLoad } from "../kit/index.ts";
import { AddWatch } from "./add-watch.tsx";
import "./watches.css";

const POLL_MS = 3000;
const AT_ONCE = 100;

interface Watching {
  watches: WatchInfo[];
  sessions: SessionInfo[];
  pausedSince?: number;
}

async function loadWatching(client: Client, sessionId: string | undefined): Promise<Watching> {
  const [{ watches }, { pausedSince }, listed] = await Promise.all([
    client.call("watch/list", { sessionId }),
    client.call("work/get", {}),
    sessionId ? undefined : client.call("session/list", { limit: 200 }),
  ]);
  return { watches, pausedSince, sessions: listed?.sessions ?? [] };
}

/** The watches of one session, or of all. */
export function WatchesView({ sessionId }: { sessionId?: string }): JSX.Element {
  const loaded = useLoad((client) => loadWatching(client, sessionId), [sessionId], POLL_MS);
  const action = useAction();
  const [isAdding, setAdding] = useState(false);
  const [removing, setRemoving] = useState<WatchInfo>();
  const [most, setMost] = useState(AT_ONCE);
  const [news, setNews] = useState("");
  const { watches = [], sessions = [], pausedSince } = loaded.data ?? {};
  const canAdd = loaded.data && (sessionId || sessions.length > 0);
  const done = (text: string): void => {
    setAdding(false);
    setRemoving(undefined);
    setNews(text);
    loaded.reload();
  };
  /** With an `only`, that session alone is lent this client's keys. */
  const unpause = (only?: string): void =>
    void action.run(async (client) => {
      const { stillPaused } = await client.call("work/unpause", { sessionId: only });
      done("Goals and watches go on.");
      const held = stillPaused.map((each) => `Session ${shortId(each.sessionId)} stays paused. ${each.reason}`);
      if (held.length > 0) throw new Error(held.join("\n"));
    });
  const pause = (): void =>
    void action.run((client) => client.call("work/pause", {}).then(() => done("Goals and watches are paused.")));
  // A watch that needs the user comes first.
  const sorted = watches.toSorted((left, right) => Number(!left.problem) - Number(!right.problem));
  return (
    <div class="view watches">
      <div class="row wrap">
        {sessionId ? <h2 class="grow">Watches</h2> : <h1 class="grow">Watches</h1>}
        {loaded.data && (
          <Button
            icon={pausedSince ? undefined : "pause"}
            title="The goals and watches of every session"
            onClick={pausedSince ? unpause : pause}
          >
            {pausedSince ? "Unpause" : "Pause all"}
          </Button>
        )}
        {canAdd && (
          <Button kind="primary" icon="plus" onClick={() => setAdding(true)}>
            Add a watch
          </Button>
        )}
      </div>
      <p class="unseen" role="status">
        {news}
      </p>
      <Notice tone="danger">{action.error}</Notice>
      {pausedSince && (
        <Notice tone="warn" icon="pause">
          The goals and watches of every session have been paused since {clockTime(pausedSince)}. Ordinary prompts still
          run.
        </Notice>
      )}
      <Await loaded={loaded}>
        {() =>
          watches.length === 0 ? (
            <Empty icon="clock" title="No watches">
              A watch lets a session sleep, at no cost, until a time comes, a file changes or a pull request has news.{" "}
              {!canAdd && <Link to={{ view: "new" }}>Start a session first.</Link>}
            </Empty>
          ) : (
            <ul class="card watch-list">
              {sorted.slice(0, most).map((watch) => (
                <WatchRow
                  key={watch.watchId}
                  watch={watch}
                  sessions={sessionId ? undefined : sessions}
                  isPaused={Boolean(pausedSince)}
                  onRetry={() => unpause(watch.sessionId)}
                  onRemove={() => setRemoving(watch)}
                />
              ))}
            </ul>
          )
        }
      </Await>
      {watches.length > most && (
        <Button onClick={() => setMost(most + AT_ONCE)}>Show more: {watches.length - most} left</Button>
      )}
      {isAdding && (
        <AddWatch
          sessionId={sessionId}
          sessions={sessions}
          onClose={() => setAdding(false)}
          onAdded={() => done("The watch is set.")}
        />
      )}
      {removing && (
        <RemoveWatch
          watch={removing}
          onClose={() => setRemoving(undefined)}
          onRemoved={() => done("The watch is removed.")}
        />
      )}
    </div>
  );
}

interface RowProps {
  watch: WatchInfo;
  /** If given, the row names its session. */
  sessions?: SessionInfo[];
  isPaused: boolean;
  onRetry(): void;
  onRemove(): void;
}

function WatchRow({ watch, sessions, isPaused, onRetry, onRemove }: RowProps): JSX.Element {
  const { on, nextAt, sessionId, problem, until, repository } = watch;
  const session = sessions?.find((each) => each.sessionId === sessionId);
  const facts = [
    `Fired ${watch.firings} of ${watch.maxFirings}`,
    `${dollars(watch.spentUsd)} of ${dollars(watch.budgetUsd)}`,
    `Expires ${clockTime(watch.expiresAt)}`,
    repository,
    watch.worktree ? "Each in a new worktree" : watch.fresh && "Each in a new session",
    watch.setBy !== "user" && `Set by ${watch.setBy === "model" ? "the model" : "another agent"}`,
  ].filter(Boolean);
  return (
    <li>
      <Icon name={"file" in on ? "file" : "job" in on ? "terminal" : "pr" in on || "ci" in on ? "branch" : "clock"} />
      <div class="grow stack">
        <div class="row wrap">
          <strong class="lines">Waits for {awaited({ on, nextAt })}</strong>
          {(problem || isPaused) && <Badge tone="warn">Paused</Badge>}
          {watch.mayMerge && <Badge tone="accent">May merge</Badge>}
        </div>
        <p class="lines">{printable(oneLine(watch.text, 400))}</p>
        {until && (
          <p class="small muted lines">
            Until <code>{visible(until.command)}</code> passes
          </p>
        )}
        <p class="row wrap small muted watch-facts">
          {sessions && (
            <Link to={{ view: "session", sessionId }}>
              {session ? titleOf(session) : `Session ${shortId(sessionId)}`}
            </Link>
          )}
          {facts.map((fact) => (
            <span key={fact}>{fact}</span>
          ))}
        </p>
        <Notice tone="warn">{problem && <Said text={problem} />}</Notice>
        {problem && !isPaused && (
          <div class="row">
            <Button isCompact onClick={onRetry}>
              Try again
            </Button>
          </div>
        )}
      </div>
      <Button
        kind="quiet"
        isCompact
        icon="trash"
        label={`Remove the watch: ${oneLine(watch.text, 40)}`}
        onClick={onRemove}
      />
    </li>
  );
}

function RemoveWatch({
  watch,
  onClose,
  onRemoved,
}: {
  watch: WatchInfo;
  onClose(): void;
  onRemoved(): void;
}): JSX.Element {
  const action = useAction();
  const { watchId, text } = watch;
  return (
    <Dialog title="Remove this watch?" onClose={onClose}>
      <p class="lines">{printable(oneLine(text, 400))}</p>
      <p class="muted">It will not fire again. A turn that it has started goes on.</p>
      <Notice tone="danger">{action.error}</Notice>
      <div class="actions">
        <Button onClick={onClose}>Not now</Button>
        <Button
          kind="danger"
          icon="trash"
          disabled={action.isBusy}
          onClick={() => action.run((client) => client.call("watch/remove", { watchId }).then(onRemoved))}
        >
          Remove
        </Button>
      </div>
    </Dialog>
  );
}
