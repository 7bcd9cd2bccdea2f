import { Input, matchesKey } from "@earendil-works/pi-tui";
import { PLAN_QUESTION } from "../../../protocol/content/plan-choice.ts";
import { splitSlashCommand } from "../../../protocol/settings/slash-commands.ts";
import { printableLine } from "../../display/printable.ts";
import type { Approval } from "../../sdk/index.ts";
import { changePaste, isPaste } from "../terminal/paste.ts";
import { QuietTimer } from "../terminal/quiet-timer.ts";
import type { Verdict } from "../terminal/surface.ts";
import { pack, wrap } from "../text/lines.ts";
import { style } from "../text/theme.ts";

/** A question takes keys only after this long without any. Until then they go on into the prompt. */
export const QUIET_MS = 400;
/** A key answers only if no other follows within this time, so that "add a test" is feedback and not "always". */
const LONE_KEY_MS = 350;

export interface Choice {
  key: string;
  label: string;
  verdict: Verdict;
}

export function choicesFor({ question, always }: Approval, pending: number): Choice[] {
  if (question) return [];
  const choices: (Choice | false | undefined)[] = [
    { key: "y", label: "yes", verdict: "allow" },
    { key: "n", label: "no", verdict: "deny" },
    always && { key: "a", label: `always for ${printableLine(always.label)}`, verdict: "always" },
    always && { key: "p", label: "for this project", verdict: { decision: "always", project: true } },
    pending > 1 && { key: "A", label: `all ${pending} pending`, verdict: "all" },
  ];
  return choices.filter((choice) => !!choice);
}

/** A slash command runs and answers nothing, unless the question takes any text, as a path may be. */
export function isCommandAt({ tool, question }: Approval, typed: string): boolean {
  return (!question || tool === PLAN_QUESTION) && splitSlashCommand(typed) !== undefined;
}

/** What a typed line means. Anything that is no choice is the answer to a question, or else feedback. */
export function verdictOf(typed: string, { question }: Approval, choices: Choice[]): Verdict {
  if (!typed) return undefined;
  if (question) return { decision: "allow", feedback: typed };
  const key = /^(y|yes|n|no|always)$/i.test(typed) ? typed[0]?.toLowerCase() : typed;
  if (key?.length === 1) return choices.find((choice) => choice.key === key)?.verdict;
  return { decision: "deny", feedback: typed };
}

export function choiceLine({ tool, question }: Approval, choices: Choice[], width = Number.POSITIVE_INFINITY): string {
  if (tool === PLAN_QUESTION) return "Answer with a number, or say what to change:";
  if (question) return `Answer${question.choices.length > 0 ? " with a number, or in your own words" : ""}:`;
  const keys = choices.map(({ key, label }) => `${style.bold(key)} ${label}`);
  const [first, ...rest] = [...keys, "or type what to do instead"];
  return pack([`Allow? ${first}`, ...rest], style.dim(" · "), width).join("\n");
}

/** Takes the answer to one approval. What it is about has been printed above. */
export class Question {
  private readonly input = new Input();
  private readonly choices: Choice[];
  private timer: QuietTimer | undefined;

  constructor(
    private readonly approval: Approval,
    pending: number,
    private readonly done: (verdict: Verdict) => void,
    private readonly runCommand: (line: string) => void,
  ) {
    this.choices = choicesFor(approval, pending);
    this.input.focused = true;
    this.input.onSubmit = () => this.submit();
  }

  get draft(): string {
    return this.input.getValue();
  }

  render(width: number): string[] {
    const line = choiceLine(this.approval, this.choices, width - 2);
    return [...wrap(line, width, `${style.yellow("?")} `), ...this.input.render(width).map((row) => row.trimEnd())];
  }

  handleInput(key: string): void {
    this.timer?.cancel();
    const wasEmpty = this.draft === "";
    if (matchesKey(key, "escape")) this.input.setValue("");
    else this.input.handleInput(changePaste(key, (text) => text.replace(/[\r\n]+/g, " ")));
    const isChoice = wasEmpty && !isPaste(key) && this.choices.some((choice) => choice.key === this.draft);
    if (isChoice) this.timer = new QuietTimer(() => this.submit(), LONE_KEY_MS);
  }

  private submit(): void {
    const typed = this.draft.trim();
    if (isCommandAt(this.approval, typed)) {
      this.input.setValue("");
      return this.runCommand(typed);
    }
    const verdict = verdictOf(typed, this.approval, this.choices);
    if (verdict) this.done(verdict);
  }
}
