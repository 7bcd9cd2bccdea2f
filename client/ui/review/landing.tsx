import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { withoutHint } from "../../../protocol/content/landing-hint.ts";
import type { LandingStatus } from "../../../protocol/content/worktree.ts";
import type { Params, SessionInfo } from "../../../protocol/methods/methods.ts";
import { plural } from "../../../protocol/text.ts";
import { landingProgress } from "../../core/review/landing-progress.ts";
import type { SessionView } from "../../core/view/view.ts";
import { printable, visible } from "../../display/printable.ts";
import { Said } from "../code/said.tsx";
import { Button, Icon, Link, Notice, useAction } from "../kit/index.ts";

const TITLES: Record<LandingStatus, string> = {
  landed: "Landed",
  empty: "Nothing to land",
  conflict: "Not landed: there is a conflict",
  checkFailed: "Not landed: the check failed",
  blocked: "Not landed: something is in the way",
  cancelled: "The landing was cancelled",
};

/** The landing under way, or how the last one ended. `info` stands in where its events lie before the view's first. */
export function Landing({ info, view }: { info: SessionInfo; view: SessionView }): JSX.Element | null {
  const action = useAction();
  const { sessionId, worktree } = info;
  const progress = landingProgress(view);
  const element = useRef<HTMLElement>(null);
  const underWay = view.landing?.landingId;
  useLayoutEffect(() => {
    if (underWay) element.current?.scrollIntoView({ block: "center" });
  }, [underWay]);
  if ((!progress && !info.landing) || worktree?.state === "discarded") return null;
  const { start, steps = [], end } = progress ?? {};
  const { status, reason } = (progress ? end : info.landing) ?? {};
  const hasFailed = status && status !== "landed";
  const output = status ? end?.output : view.activity.output;
  const isFixable = worktree?.state === "open" && (status === "conflict" || status === "checkFailed");
  // Only a check that was asked for is repeated. The others are looked up afresh.
  const check = start?.check?.source === "request" ? start.check.command : undefined;
  const again: Params<"worktree/land"> = { sessionId, check, fix: true };
  return (
    <section class="card padded stack landing" aria-label="Landing" ref={element}>
      <div class="row wrap">
        <h2 class={`grow row ${status ? (hasFailed ? "text-danger" : "text-ok") : ""}`} aria-live="polite">
          <Icon name={status ? (hasFailed ? "failed" : "done") : "land"} />
          {status ? TITLES[status] : `Landing on ${worktree?.base}`}
        </h2>
        {!status && (
          <Button
            disabled={action.isBusy}
            onClick={() => action.run((client) => client.call("session/cancel", { sessionId }))}
          >
            Cancel
          </Button>
        )}
      </div>
      {!status && steps.length === 0 && (
        <p class="muted">{start?.ahead ? `It waits behind ${plural(start.ahead, "other")}.` : "It is under way."}</p>
      )}
      {steps.length > 0 && (
        <ol class="landing-steps small" aria-live="polite">
          {steps.map(({ seq, text }, index) => {
            const isLast = index === steps.length - 1;
            const isBad = isLast ? hasFailed : steps[index + 1]?.step === "fixing";
            return (
              <li key={seq} class="row">
                <Icon name={isBad ? "close" : isLast && !status ? "spinner" : "check"} />
                <span class="grow lines">{printable(text)}</span>
              </li>
            );
          })}
        </ol>
      )}
      {output?.trim() && <Output text={output} />}
      {status && reason && (
        <p class="lines">
          <Said text={withoutHint(reason, status, sessionId)} />
        </p>
      )}
      {end?.files && end.files.length > 0 && (
        <ul aria-label={status === "conflict" ? "Files in conflict" : "Files in the way"}>
          {end.files.map((path) => (
            <li key={path} class="row">
              <Icon name="file" />
              <span class="mono lines">{visible(path)}</span>
            </li>
          ))}
        </ul>
      )}
      <Notice tone="warn">{end?.notes?.join("\n")}</Notice>
      {!status && (info.state === "waiting" || info.rest) && (
        <Notice tone="warn" icon="question">
          {info.rest?.reason ?? "The agent waits for your answer."}{" "}
          <Link to={{ view: "session", sessionId }}>Open the session</Link>
        </Notice>
      )}
      {isFixable && (
        <div class="row">
          <Button
            icon="agent"
            disabled={action.isBusy}
            onClick={() => action.run((client) => client.call("worktree/land", again))}
          >
            Let the agent fix it
          </Button>
        </div>
      )}
      <Notice tone="danger">{action.error}</Notice>
    </section>
  );
}

function Output({ text }: { text: string }): JSX.Element {
  const element = useRef<HTMLElement>(null);
  useLayoutEffect(() => element.current?.scrollTo(0, element.current.scrollHeight), [text]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the output scrolls, which takes the focus for a keyboard.
    <section class="code landing-output" aria-label="Output" tabIndex={0} ref={element}>
      <pre>{printable(text).trimEnd()}</pre>
    </section>
  );
}
