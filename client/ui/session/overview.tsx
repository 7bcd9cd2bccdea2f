import type { JSX } from "preact";
import { checkName } from "../../../protocol/check-name.ts";
import type { SessionInfo } from "../../../protocol/methods/methods.ts";
import type { SessionView } from "../../core/view/view.ts";
import { costText } from "../../display/cost.ts";
import { shortId, tokens } from "../../display/format.ts";
import { printableLine } from "../../display/printable.ts";
import { checksText } from "../board/session-row.tsx";
import { useLoad } from "../kit/index.ts";
import { PlanSteps, planProgress } from "./plan.tsx";

/** What stays in sight beside a conversation, where there is room. */
export function Overview({ info, view }: { info: SessionInfo; view: SessionView }): JSX.Element {
  const { sessionId, goal, cwd, cost, state } = info;
  const { data: context } = useLoad((client) => client.call("session/context", { sessionId }), [sessionId, state]);
  return (
    <aside class="overview" aria-label="Overview">
      {goal && (
        <section>
          <h2>Goal</h2>
          <code class="lines">{printableLine(checkName(goal.command))}</code>
          <p class={goal.isMet ? "text-ok" : "muted"}>{checksText(info)}</p>
        </section>
      )}
      {view.plan.length > 0 && (
        <section>
          <h2>
            Plan <span>{planProgress(view.plan)}</span>
          </h2>
          <PlanSteps plan={view.plan} />
        </section>
      )}
      <section>
        <h2>Session</h2>
        <dl class="facts">
          <dt>Cost</dt>
          <dd>{costText(cost)}</dd>
          <dt>Context</dt>
          <dd>
            {context ? `${tokens(context.used)}${context.window ? ` of ${tokens(context.window)}` : ""} tokens` : "…"}
          </dd>
          <dt>Folder</dt>
          <dd>{printableLine(cwd)}</dd>
          <dt>Id</dt>
          <dd class="mono">{shortId(sessionId)}</dd>
        </dl>
      </section>
    </aside>
  );
}
