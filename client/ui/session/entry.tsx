import type { ComponentChildren, JSX } from "preact";
import { checkName } from "../../../protocol/check-name.ts";
import { splitAttachments } from "../../../protocol/content/attachments.ts";
import { withoutHint } from "../../../protocol/content/landing-hint.ts";
import { streamedText } from "../../../protocol/content/reply-text.ts";
import type { EventOf } from "../../../protocol/events/events.ts";
import { plural } from "../../../protocol/text.ts";
import type { Entry, Question, ReplyText, SessionView, SubAgent } from "../../core/view/view.ts";
import { costText } from "../../display/cost.ts";
import { compactedLine, duration } from "../../display/format.ts";
import { lastingLines, receiptLines, tryText } from "../../display/lasting.ts";
import { denialLine } from "../../display/outcomes.ts";
import { printable, printableLine } from "../../display/printable.ts";
import { PLAIN } from "../../display/style.ts";
import { Code } from "../code/code.tsx";
import { Markdown, WebLink } from "../code/markdown.tsx";
import { Picture } from "../compose/images.tsx";
import { Badge, Icon, Link, Notice } from "../kit/index.ts";
import { CallView } from "./call.tsx";
import { Fold, Line } from "./lines.tsx";
import { PlanSteps, planProgress } from "./plan.tsx";

const DECISIONS = { allow: "Allowed", always: "Always allowed", deny: "Denied", withdrawn: "Withdrawn" };
/** These have entries of their own: a plan, or a question. */
const SHOWN_OTHERWISE = ["update_plan", "ask_user"];
const ENDINGS = { cancelled: "Stopped", interrupted: "Interrupted", stopped: "Gave up", failed: "Failed" };

/** One item of the transcript. It is nothing where the item has nothing to show. */
export function drawEntry(entry: Entry, view: SessionView, cwd: string): ComponentChildren {
  switch (entry.type) {
    case "user.message":
      return <Prompt {...entry} />;
    case "assistant.message":
      return [
        entry.searches.map(({ query = "", results = 0, error }, index) => (
          <Line
            key={index}
            icon="globe"
            text={`Searched the web for ${query} · ${error ?? plural(results, "result")}`}
          />
        )),
        <ReplyView key="reply" {...streamedText(entry.blocks)} cwd={cwd} />,
        entry.sources.map((url) => (
          <p key={url} class="small clip">
            <WebLink href={url}>{printableLine(url)}</WebLink>
          </p>
        )),
      ];
    case "assistant.withdrawn":
      return entry.text && unfolding("A reply that was cut short", entry.text);
    case "call":
      if (SHOWN_OTHERWISE.includes(entry.tool) && entry.result?.ok !== false) return null;
      return <CallView call={entry} cwd={cwd} isOpen={view.calls.get(entry.callId) === entry} />;
    case "question":
      return answered(entry);
    case "agent":
      return <Agent agent={entry} isAtWork={view.agents.has(entry.start.childSessionId)} />;
    case "plan.updated":
      return (
        <Fold icon="plan" text="Updated the plan" aside={`${planProgress(entry.steps)} done`}>
          {() => <PlanSteps plan={entry.steps} />}
        </Fold>
      );
    case "history.compacted":
      return unfolding(compactedLine(entry), entry.summary);
    case "request.retrying":
      return <Line icon="clock" tone="warn" text={`Trying again: ${entry.reason}`} />;
    case "followups.suggested":
      return <Line icon="comment" text={["You could ask next:", ...entry.followups].join("\n")} />;
    case "session.undone": {
      const turns = entry.what !== "files" && `took ${plural(entry.turnIds.length, "turn")} out of the conversation`;
      const files = entry.files.length > 0 && `put back ${entry.files.join(", ")}`;
      return (
        <Line icon="undo" text={`Undone: ${[files, turns].filter(Boolean).join(", and ") || "no file changed"}`} />
      );
    }
    case "goal.checked": {
      const { ok, attempt, outcome, ms, output } = entry;
      return (
        <Fold
          icon={ok ? "done" : "failed"}
          tone={ok ? "ok" : "danger"}
          text={ok ? "The check passed" : "The check failed"}
          aside={printableLine(`${tryText(attempt)} · ${outcome} · ${duration(ms)}`)}
        >
          {() => <Code text={output || "It printed nothing."} />}
        </Fold>
      );
    }
    case "notice":
      return <Line icon="info" tone={entry.level === "warning" ? "warn" : "neutral"} text={entry.text} />;
    case "job.ended":
      return (
        <Line icon={entry.ok ? "done" : "failed"} text={`Job ${entry.job} ended: ${entry.command} · ${entry.status}`} />
      );
    case "landing.ended": {
      const { sessionId, status, reason, output, notes = [] } = entry;
      return [
        <Notice key="end" icon="land" tone={status === "landed" ? "ok" : "warn"}>
          {printable([reason && withoutHint(reason, status, sessionId), ...notes].join("\n"))}{" "}
          {status !== "landed" && <Link to={{ view: "review", sessionId }}>Open the changes</Link>}
        </Notice>,
        output && <Code key="output" text={output} />,
      ];
    }
    case "turn.ended":
      return <Ending end={entry} />;
    default: {
      const text = lastingLines(entry, PLAIN).join("\n").trim();
      return text && <Line icon={/^(turn|watch)/.test(entry.type) ? "clock" : "land"} text={text} />;
    }
  }
}

export function ReplyView({ text, thinking, cwd }: ReplyText & { cwd: string }): JSX.Element {
  return (
    <>
      {thinking.trim() && unfolding("Thinking", thinking)}
      {text.trim() && <Markdown text={text} cwd={cwd} />}
    </>
  );
}

export function Prompt(prompt: Pick<EventOf<"user.message">, "text" | "images" | "origin">): JSX.Element {
  const { typed, names } = splitAttachments(prompt.text);
  const { origin = "user", images } = prompt;
  if (origin === "goal" || origin === "watch")
    return (
      <Fold icon={origin === "goal" ? "goal" : "clock"} text={`From the ${origin}: ${typed.slice(0, 200)}`}>
        {() => <Code text={prompt.text} />}
      </Fold>
    );
  return (
    <div class="prompt stack">
      <p class="lines">
        <span class="unseen">{origin === "user" ? "You: " : "An agent: "}</span>
        {printable(typed)}
      </p>
      {names.map((name) => (
        <Line key={name} icon="file" text={name} />
      ))}
      {images?.map((image, index) => (
        <Picture key={index} image={image} label={`Attached image ${index + 1}`} />
      ))}
    </div>
  );
}

function unfolding(title: string, text: string): JSX.Element {
  return (
    <Fold icon="comment" text={title}>
      {() => <Markdown text={text} />}
    </Fold>
  );
}

function answered({ request, answer }: Question): ComponentChildren {
  if (!answer) return null;
  const { decision, feedback, by } = answer;
  const what = request.question?.text ?? `${DECISIONS[decision]} by ${by}: ${request.summary}`;
  const icon = request.question ? "question" : decision === "deny" || decision === "withdrawn" ? "close" : "check";
  return <Line icon={icon} text={feedback ? `${what}\n“${feedback}”` : what} />;
}

function Agent({ agent: { start, end }, isAtWork }: { agent: SubAgent; isAtWork: boolean }): JSX.Element {
  return (
    <Link to={{ view: "session", sessionId: start.childSessionId }} class="agent card row">
      <Icon name="agent" />
      <strong>{printableLine(start.agent)}</strong>
      <span class="clip grow muted">{printableLine(start.prompt)}</span>
      {end ? (
        <Badge tone={end.ok ? "ok" : "danger"}>{end.ok ? "Done" : "Failed"}</Badge>
      ) : (
        <Badge icon={isAtWork ? "spinner" : undefined}>{isAtWork ? "At work" : "Stopped"}</Badge>
      )}
    </Link>
  );
}

function Ending({ end }: { end: EventOf<"turn.ended"> }): JSX.Element {
  const { status, reason, denials, receipt, cost } = end;
  const [, ...facts] = receiptLines(end, PLAIN).map((line) => line.trim());
  return (
    <>
      {receipt && (
        <div class="card receipt">
          <p class="row">
            <Badge tone={receipt.isMet ? "ok" : "danger"} icon="goal">
              {receipt.isMet ? "Goal met" : "Goal not met"}
            </Badge>
            <code class="clip">{printableLine(checkName(receipt.command))}</code>
          </p>
          <dl class="facts">
            {facts.map((fact) => {
              const [, name, value] = /^(\S+)\s+(.*)$/.exec(fact) ?? [];
              return name === "!"
                ? [
                    <dt key="name">Note</dt>,
                    <dd key="value" class="text-warn">
                      {value}
                    </dd>,
                  ]
                : [<dt key="name">{name}</dt>, <dd key="value">{value}</dd>];
            })}
          </dl>
        </div>
      )}
      {status === "cancelled" && <Line icon="stop" text={ENDINGS[status]} />}
      {status !== "completed" && status !== "cancelled" && (
        <Notice tone="warn">{printable(reason ?? ENDINGS[status])}</Notice>
      )}
      {denials?.[0] && <Line icon="alert" tone="warn" text={denialLine(denials)} />}
      {status === "completed" && !receipt && <p class="turn-end">Done{cost?.usd ? ` · ${costText(cost)}` : ""}</p>}
    </>
  );
}
