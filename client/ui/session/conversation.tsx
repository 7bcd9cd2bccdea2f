import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { SessionInfo } from "../../../protocol/methods/methods.ts";
import { oneLine } from "../../../protocol/text.ts";
import type { PagedSession } from "../../core/paged-session.ts";
import type { SessionView } from "../../core/view/view.ts";
import { waitedFor } from "../../display/activity.ts";
import { printable, printableLine } from "../../display/printable.ts";
import { span } from "../../display/time.ts";
import { Composer } from "../compose/composer.tsx";
import { Await, Button, Empty, Icon, Notice, useAction, useLoad, useUi } from "../kit/index.ts";
import { QuestionCard } from "../questions/question.tsx";
import { drawEntry, Prompt, ReplyView } from "./entry.tsx";
import { Fold, Output } from "./lines.tsx";
import { Overview } from "./overview.tsx";
import { PlanSteps, planProgress } from "./plan.tsx";
import { Scroller, type ScrollerHandle } from "./scroller.tsx";
import { useLive } from "./use-live.ts";

/** A session, live. Give it a `key`, so that another session gets another component. */
export function ConversationView({ info }: { info: SessionInfo }): JSX.Element {
  const live = useLive(info.sessionId);
  return <Await loaded={live}>{(paged) => <Conversation info={info} paged={paged} />}</Await>;
}

function Conversation({ info, paged }: { info: SessionInfo; paged: PagedSession }): JSX.Element {
  const { sessionId, cwd, outcome, parentId } = info;
  const { view } = paged;
  const { client } = useUi();
  const scroller = useRef<ScrollerHandle>(null);
  // A question may be older than the loaded events, so the daemon is asked for them.
  const questions = useLoad((client) => client.call("approval/list", { sessionId }), [sessionId]);
  useEffect(questions.reload, [[...view.questions.keys()].join(), info.state]);
  useEffect(() => {
    const look = (): void => void (outcome && !document.hidden && client.markSeen(sessionId, view.outcome?.turnId));
    look();
    document.addEventListener("visibilitychange", look);
    return () => document.removeEventListener("visibilitychange", look);
  }, [outcome, view.outcome?.turnId]);
  const approvals = questions.data?.approvals ?? [];
  const step = view.plan.find(({ status }) => status === "in_progress")?.step;
  return (
    <div class="conversation">
      <div class="conversation-main">
        <Scroller paged={paged} handle={scroller} draw={(entry) => drawEntry(entry, view, cwd)}>
          {view.history?.entries.length === 0 && !paged.hasEarlier && !view.turn && (
            <Empty icon="comment" title="Nothing has been said yet" />
          )}
          <div class="entry entry-assistant-message">
            <ReplyView {...view.partial} cwd={cwd} />
          </div>
          <Notice tone="danger">{questions.error}</Notice>
          {approvals.map((approval) => (
            <QuestionCard key={approval.approvalId} approval={approval} onAnswered={questions.reload} />
          ))}
          {approvals.length === 0 && <Doing info={info} view={view} />}
          <Queued sessionId={sessionId} view={view} />
        </Scroller>
        <p class="unseen" role="status">
          {approvals[0]
            ? `Needs an answer: ${approvals[0].summary}`
            : view.turn
              ? "At work"
              : oneLine(view.lastReply, 300) && `Ended. ${oneLine(view.lastReply, 300)}`}
        </p>
        <div class="dock">
          {view.plan.length > 0 && (
            <div class="dock-plan">
              <Fold icon="plan" text={step ?? "Plan"} aside={planProgress(view.plan)}>
                {() => <PlanSteps plan={view.plan} />}
              </Fold>
            </div>
          )}
          {parentId ? (
            <Notice>A sub-agent takes its work from its lead. Steer it from there.</Notice>
          ) : (
            <Composer info={info} view={view} onSend={() => scroller.current?.toEnd()} />
          )}
        </div>
      </div>
      <Overview info={info} view={view} />
    </div>
  );
}

/** What the turn is busy with, and for how long. */
function Doing({ info: { sessionId, rest }, view }: { info: SessionInfo; view: SessionView }): JSX.Element | null {
  const [, tick] = useState({});
  const { run, error } = useAction();
  const isBusy = Boolean(view.turn || view.landing);
  useEffect(() => {
    const timer = isBusy ? setInterval(() => tick({}), 1000) : undefined;
    return () => clearInterval(timer);
  }, [isBusy]);
  if (rest?.needsClient)
    return (
      <div class="stack">
        <Notice tone="danger">{error && printable(error)}</Notice>
        <Button onClick={() => run((client) => client.call("session/resume", { sessionId }))}>Go on from here</Button>
      </div>
    );
  if (!isBusy || view.turn?.rest) return null;
  return (
    <div>
      <p class="line">
        <Icon name="spinner" />
        <span class="clip">
          {view.runningCall?.start ? "Running" : view.turn ? printableLine(waitedFor(view, "the model")) : "Landing"}
        </span>
        <span class="number">{span(Date.now() - view.activity.since)}</span>
      </p>
      {!view.runningCall && <Output text={view.activity.output} />}
    </div>
  );
}

function Queued({ sessionId, view }: { sessionId: string; view: SessionView }): JSX.Element {
  const { run, error } = useAction();
  return (
    <>
      {[...view.queued.values()].map((prompt) => (
        <div key={prompt.promptId} class="queued">
          <Prompt {...prompt} />
          <p class="row small muted">
            {prompt.delivery === "steer" ? "Joins the turn at its next step" : "Waits for its turn"}
            {prompt.key && (
              <Button
                kind="quiet"
                isCompact
                onClick={() => run((client) => client.call("session/cancel", { sessionId, turnId: prompt.promptId }))}
              >
                Withdraw
              </Button>
            )}
          </p>
        </div>
      ))}
      <Notice tone="danger">{error}</Notice>
    </>
  );
}
