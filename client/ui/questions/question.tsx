import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Decision } from "../../../protocol/content/event-parts.ts";
import { PLAN_QUESTION } from "../../../protocol/content/plan-choice.ts";
import { isError } from "../../../protocol/errors.ts";
import type { Approval } from "../../../protocol/methods/methods.ts";
import { applyEvent, createView } from "../../core/view/reducer.ts";
import { wholeDiff } from "../../core/whole-diff.ts";
import { printable, printableLine } from "../../display/printable.ts";
import { Command } from "../code/code.tsx";
import { DiffView } from "../code/diff.tsx";
import { Markdown } from "../code/markdown.tsx";
import {
  Await,
  Badge,
  Button,
  capitalised,
  Icon,
  type IconName,
  Notice,
  useAction,
  useDraft,
  useLoad,
  useUi,
} from "../kit/index.ts";
import "./question.css";

interface QuestionProps {
  approval: Approval;
  /** Says which session asks, where the card stands apart from its conversation. A plan is then shown too. */
  source?: ComponentChildren;
  onAnswered(): void;
}

type Answer = (decision: Decision, more?: { feedback?: string; project?: boolean }) => void;

/** All that a person must see before answering, and the answers. */
export function QuestionCard({ approval, source, onAnswered }: QuestionProps): JSX.Element {
  const { approvalId, agent, command, diff, isDiffCut, warning, question, tool } = approval;
  const [words, setWords] = useDraft(`answer:${approvalId}`);
  const action = useAction();
  const whole = useLoad(async (client) => (isDiffCut ? wholeDiff(client, approvalId) : ""), [approvalId]);
  const answer: Answer = (decision, terms) =>
    void action.run(async (client) => {
      await client.call("approval/answer", { approvalId, decision, ...terms }).catch((error) => {
        throw isError(error, "AlreadyAnswered") ? new Error("Someone else answered this first.") : error;
      });
      setWords("");
      onAnswered();
    });
  const [icon, heading] = headingOf(approval);
  const [title, ...more] = heading.split("\n");
  const answers = { approval, answer, words, setWords, isBusy: action.isBusy };
  return (
    // The second half of a double click would land on the next question, which has moved into this one's place.
    <article class="question card" onClickCapture={(event) => event.detail > 1 && event.stopPropagation()}>
      <header>
        <span class="question-mark tone-accent">
          <Icon name={icon} />
        </span>
        <div class="grow">
          <h2 class="lines">{title}</h2>
          {source}
        </div>
        {agent && <Badge icon="agent">{printableLine(agent)}</Badge>}
      </header>
      {more.length > 0 && <p class="lines">{more.join("\n").trim()}</p>}
      {source && tool === PLAN_QUESTION && <ProposedPlan sessionId={approval.sessionId} />}
      {command !== undefined && <Command text={command} />}
      {isDiffCut ? (
        <Await loaded={whole}>{(text) => <DiffView diff={text} />}</Await>
      ) : (
        diff && <DiffView diff={diff} />
      )}
      <Notice tone="warn">{warning && printable(warning)}</Notice>
      <Notice tone="danger">{action.error}</Notice>
      {question ? <Choices {...answers} /> : <Verdicts {...answers} isUnread={isDiffCut && !whole.data} />}
    </article>
  );
}

interface AnswerProps {
  approval: Approval;
  answer: Answer;
  words: string;
  setWords(words: string): void;
  isBusy: boolean;
}

function Verdicts(props: AnswerProps & { isUnread?: boolean }): JSX.Element {
  const { approval, answer, words, isBusy, isUnread } = props;
  const [step, setStep] = useState<"always" | "deny" | undefined>(words ? "deny" : undefined);
  const toggle = (next: typeof step) => () => setStep(step === next ? undefined : next);
  const { openEdit } = useUi().host;
  const mayNotAllow = isBusy || isUnread;
  return (
    <>
      <div class="row question-answers">
        <Button kind="primary" disabled={mayNotAllow} onClick={() => answer("allow")}>
          Allow
        </Button>
        {approval.always && (
          <Button disabled={mayNotAllow} aria-expanded={step === "always"} onClick={toggle("always")}>
            Always…
          </Button>
        )}
        <Button disabled={isBusy} aria-expanded={step === "deny"} onClick={toggle("deny")}>
          Deny…
        </Button>
        {approval.diff && openEdit && (
          <Button kind="quiet" onClick={() => openEdit(approval.approvalId)}>
            Open diff
          </Button>
        )}
      </div>
      {step === "always" && approval.always && (
        <div class="row wrap question-step">
          <p class="small lines">
            Always allow <strong>{printableLine(approval.always.label)}</strong>
          </p>
          <Button disabled={mayNotAllow} onClick={() => answer("always")}>
            In this session
          </Button>
          <Button disabled={mayNotAllow} onClick={() => answer("always", { project: true })}>
            In this project
          </Button>
        </div>
      )}
      {step === "deny" && <Words {...props} decision="deny" label="What to do instead (optional)" />}
    </>
  );
}

function Choices(props: AnswerProps): JSX.Element {
  const { approval, answer, isBusy } = props;
  const isPlan = approval.tool === PLAN_QUESTION;
  const choices = approval.question?.choices ?? [];
  return (
    <>
      {choices.length > 0 && (
        <div class="row wrap question-choices">
          {choices.map((feedback, index) => (
            <Button
              key={index}
              kind={isPlan && index === 0 ? "primary" : undefined}
              disabled={isBusy}
              onClick={() => answer("allow", { feedback })}
            >
              {printableLine(feedback)}
            </Button>
          ))}
        </div>
      )}
      <Words {...props} decision="allow" label={isPlan ? "Or say what to change" : "Answer in your own words"} />
      {!isPlan && (
        <div class="row">
          <Button kind="quiet" isCompact icon="close" disabled={isBusy} onClick={() => answer("deny")}>
            Give no answer
          </Button>
        </div>
      )}
    </>
  );
}

function Words(props: AnswerProps & { decision: Decision; label: string }): JSX.Element {
  const { answer, words, setWords, isBusy, decision, label } = props;
  const submit = (event: Event): void => {
    event.preventDefault();
    answer(decision, { feedback: words.trim() || undefined });
  };
  const isDenial = decision === "deny";
  const input = useRef<HTMLInputElement>(null);
  // On a touch screen the keyboard would cover the button.
  useEffect(() => {
    if (isDenial && !words && !matchMedia("(pointer: coarse)").matches) input.current?.focus();
  }, []);
  return (
    <form class={isDenial ? "row question-step" : "row"} onSubmit={submit}>
      <input
        ref={input}
        class="input"
        aria-label={label}
        placeholder={label}
        value={words}
        onInput={(event) => setWords(event.currentTarget.value)}
      />
      <Button type="submit" kind={isDenial ? "danger" : undefined} disabled={isBusy || (!isDenial && !words.trim())}>
        {isDenial ? "Deny" : "Answer"}
      </Button>
    </form>
  );
}

function ProposedPlan({ sessionId }: { sessionId: string }): JSX.Element {
  const plan = useLoad(
    async (client) => {
      const view = createView();
      for (const event of (await client.call("session/events", { sessionId, limit: 50 })).events)
        applyEvent(view, event);
      return view.lastReply;
    },
    [sessionId],
  );
  return <Await loaded={plan}>{(text) => <Markdown text={text} />}</Await>;
}

function headingOf({ question, tool, command, diff, summary }: Approval): [IconName, string] {
  if (question) return [tool === PLAN_QUESTION ? "plan" : "question", printable(question.text)];
  if (command !== undefined) return ["terminal", "Run a command"];
  return [diff ? "edit" : "question", diff ? capitalised(printableLine(summary)) : printableLine(summary)];
}
