import type { JSX } from "preact";
import { checkName } from "../../../protocol/check-name.ts";
import { ago, plural } from "../../../protocol/text.ts";
import type { BoardSession } from "../../display/board.ts";
import { costText } from "../../display/cost.ts";
import { awaited, currentTry, tryText } from "../../display/lasting.ts";
import { printableLine } from "../../display/printable.ts";
import { clockTime } from "../../display/time.ts";
import { landingFact, overlapFacts } from "../../display/work.ts";
import { Said } from "../code/said.tsx";
import { Icon, Link } from "../kit/index.ts";
import "./board.css";
import { standingOf, titleOf } from "./standing.ts";

export function StateMark({ session }: { session: BoardSession }): JSX.Element {
  const { icon, tone, text } = standingOf(session);
  return (
    <span class={`state-mark text-${tone}`} role="img" aria-label={text}>
      <Icon name={icon} />
    </span>
  );
}

export function SessionRow({ session }: { session: BoardSession }): JSX.Element {
  const { sessionId, worktree, files, goal, cost, updatedAt } = session;
  const { icon, tone, text } = standingOf(session);
  const branch = worktree?.state === "open" ? worktree.branch : session.branch;
  const detail = detailOf(session)?.replace(`${text}: `, "");
  const isAtRest = icon === "dot" && !detail && !goal && !branch && !session.landing && !worktree;
  return (
    <li>
      <Link to={{ view: "session", sessionId }} class={isAtRest ? "session-row at-rest" : "session-row"}>
        <span class={`state-mark text-${tone}`}>
          <Icon name={icon} />
        </span>
        <span class="session-what">
          <strong class="clip">{titleOf(session)}</strong>
          <span class="clip muted">
            <span class={`text-${tone}`}>{text}</span>
            {detail && <Said text={` · ${printableLine(detail)}`} />}
          </span>
          {overlapFacts(session).map((fact) => (
            <span key={fact} class="clip text-warn">
              {printableLine(fact.replace(/^! /, ""))}
            </span>
          ))}
        </span>
        <span class="session-fact">
          {goal && (
            <>
              <Icon name="goal" />
              <span class="clip mono">{printableLine(checkName(goal.command))}</span>
              <span>{checksText(session)}</span>
            </>
          )}
        </span>
        <span class="session-fact">
          {branch && (
            <>
              <Icon name="branch" />
              <span class="clip mono">{printableLine(branch)}</span>
            </>
          )}
          {files ? <span>{plural(files, "file")} changed</span> : null}
        </span>
        <span class="session-cost number">
          <span>{cost.usd === null && !cost.knownUsd ? "No price" : costText(cost)}</span>
          <span class="muted">{ago(updatedAt)}</span>
        </span>
      </Link>
    </li>
  );
}

export function checksText({ goal, turnId }: BoardSession): string {
  if (!goal) return "";
  if (turnId) return `On ${currentTry(goal.checks, goal.tries)}`;
  return goal.isMet
    ? `Passed on ${tryText(goal.checks, goal.tries)}`
    : `Not met in ${plural(goal.checks, "try", "tries")}`;
}

function detailOf(session: BoardSession): string | undefined {
  const { match, title, state, doing, rest, reason, watching } = session;
  if (match && match !== title) return match;
  if (state === "waiting") return "Needs an answer";
  if (rest) return rest.until === undefined ? rest.reason : `Until ${clockTime(rest.until)}: ${rest.reason}`;
  return doing ?? landingFact(session) ?? reason ?? (watching && `Waits for ${awaited(watching)}`);
}
