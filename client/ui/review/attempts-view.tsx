import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Attempt } from "../../../protocol/content/worktree.ts";
import type { Result } from "../../../protocol/methods/methods.ts";
import { plural } from "../../../protocol/text.ts";
import { costText } from "../../display/cost.ts";
import { printable, visible } from "../../display/printable.ts";
import { span } from "../../display/time.ts";
import { LineCounts } from "../code/diff.tsx";
import { Await, Badge, Button, Link, Notice, useLoad, useUi } from "../kit/index.ts";
import "./review.css";
import { DiscardDialog, LandDialog, RestoreButton } from "./worktree-dialogs.tsx";

type Comparison = Result<"attempts/get">;

const POLL_MS = { working: 1500, ended: 10_000 };

/** The attempts of which this session is one, side by side. The outcomes that it shows count as seen. */
export function AttemptsView({ sessionId }: { sessionId: string }): JSX.Element {
  const { client } = useUi();
  const [pace, setPace] = useState<keyof typeof POLL_MS>("working");
  const [news, setNews] = useState("");
  const loaded = useLoad(() => client.call("attempts/get", { sessionId }), [sessionId], POLL_MS[pace]);
  const attempts = loaded.data?.attempts ?? [];
  const ended = attempts.filter(({ status }) => status).map((attempt) => attempt.sessionId);
  useEffect(() => {
    setPace(ended.length > 0 && ended.length === attempts.length ? "ended" : "working");
    for (const id of ended) void client.markSeen(id);
  }, [ended.join()]);
  const onDone = (text: string): void => {
    setNews(text);
    loaded.reload();
  };
  return (
    <div class="view review">
      <Await loaded={loaded}>
        {(comparison) => (
          <>
            <p class="muted lines">
              {plural(attempts.length, "attempt")} to make <code>{visible(comparison.command)}</code> pass
            </p>
            <div role="status" class="stack">
              <Verdict {...comparison} />
              <Notice>{news}</Notice>
            </div>
            <ul class="attempts">
              {attempts.map((attempt) => (
                <AttemptCard key={attempt.sessionId} attempt={attempt} comparison={comparison} onDone={onDone} />
              ))}
            </ul>
          </>
        )}
      </Await>
    </div>
  );
}

function Verdict({ attempts, best }: Comparison): JSX.Element {
  const working = attempts.filter(({ status }) => !status).length;
  const branch = attempts.find(({ sessionId }) => sessionId === best?.sessionId)?.branch;
  if (working > 0)
    return (
      <Notice icon="spinner">{`${working} of ${attempts.length} still at work. The best is named once all have ended.`}</Notice>
    );
  if (!best)
    return <Notice tone="warn">No attempt {attempts.some(({ passed }) => passed) && "that is left "}passed.</Notice>;
  return (
    <Notice tone="ok" icon="done">
      <strong>Best: {branch}.</strong> {best.reason}
    </Notice>
  );
}

interface CardProps {
  attempt: Attempt;
  comparison: Comparison;
  onDone(text: string): void;
}

function AttemptCard({ attempt, comparison: { attempts, best }, onDone }: CardProps): JSX.Element {
  const { host } = useUi();
  const [dialog, setDialog] = useState<"land" | "discard">();
  const { sessionId, branch, status, passed, worktree, testsTouched, reason } = attempt;
  const isBest = sessionId === best?.sessionId;
  const landed = attempts.find((other) => other.worktree === "landed");
  const target = { sessionId, branch, onClose: () => setDialog(undefined) };
  const warnings = [
    !passed && "This attempt did not pass.",
    testsTouched.length > 0 && "It changed the tests, or the check itself.",
    landed && `${landed.branch}, another attempt at this task, has landed already.`,
  ].flatMap((warning) => warning || []);
  return (
    <li class={`card padded stack attempt ${isBest ? "is-best" : ""}`} aria-label={branch}>
      <div>
        <div class="row">
          <h2 class="grow lines">
            <Link to={{ view: "session", sessionId }}>{branch}</Link>
          </h2>
          {isBest && <Badge tone="accent">Best</Badge>}
          {worktree !== "open" && <Badge>{worktree === "landed" ? "Landed" : "Discarded"}</Badge>}
        </div>
        <p class="muted small lines">{attempt.model}</p>
      </div>
      <dl class="small">
        <dt>Check</dt>
        <dd>
          {status ? (
            <Badge tone={passed ? "ok" : "danger"} icon={passed ? "check" : "close"}>
              {passed ? `Passed on try ${attempt.checks}` : "Did not pass"}
            </Badge>
          ) : (
            <Badge icon="spinner">At work</Badge>
          )}
        </dd>
        <dt>Diff</dt>
        <dd>
          {worktree === "discarded" ? (
            "Set aside"
          ) : (
            <>
              {plural(attempt.files, "file")} <LineCounts {...attempt} />
            </>
          )}
        </dd>
        <dt>Tests</dt>
        <dd class={testsTouched.length > 0 ? "text-warn lines" : undefined}>
          {testsTouched.length > 0
            ? `Touched ${visible(testsTouched.join(", "))}`
            : status
              ? "Intact"
              : "Not known yet"}
        </dd>
        <dt>Cost</dt>
        <dd class="number">{costText(attempt.cost)}</dd>
        <dt>Time</dt>
        <dd class="number">{span(attempt.ms)}</dd>
      </dl>
      {status && !passed && <p class="muted small lines">{printable(reason ?? status)}</p>}
      <div class="row wrap attempt-actions">
        {worktree === "discarded" ? (
          <RestoreButton sessionId={sessionId} onDone={onDone} />
        ) : (
          <Link class="button" to={{ view: "review", sessionId }}>
            Review
          </Link>
        )}
        {worktree === "open" && status && (
          <>
            <Button kind={isBest && !landed ? "primary" : undefined} icon="land" onClick={() => setDialog("land")}>
              Land
            </Button>
            <span class="review-end">
              <Button kind="quiet" icon="trash" label="Discard" onClick={() => setDialog("discard")} />
            </span>
          </>
        )}
      </div>
      {dialog === "discard" && <DiscardDialog {...target} onDone={onDone} />}
      {dialog === "land" && (
        <LandDialog {...target} warnings={warnings} onDone={() => host.navigate({ view: "review", sessionId })} />
      )}
    </li>
  );
}
