import type { JSX } from "preact";
import type { Plan } from "../../core/view/view.ts";
import { printableLine } from "../../display/printable.ts";
import { Icon } from "../kit/index.ts";

const STATUS = {
  pending: ["circle", "To do"],
  in_progress: ["goal", "Under way"],
  completed: ["done", "Done"],
} as const;

export function PlanSteps({ plan }: { plan: Plan }): JSX.Element {
  return (
    <ol class="plan">
      {plan.map(({ step, status }, index) => (
        <li key={index} class={`plan-${status}`}>
          <span role="img" aria-label={STATUS[status][1]}>
            <Icon name={STATUS[status][0]} />
          </span>
          {printableLine(step)}
        </li>
      ))}
    </ol>
  );
}

export function planProgress(plan: Plan): string {
  return `${plan.filter(({ status }) => status === "completed").length} of ${plan.length}`;
}
