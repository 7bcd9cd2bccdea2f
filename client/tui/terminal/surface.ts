import type { SelectItem } from "@earendil-works/pi-tui";
import type { Answer, Approval } from "../../sdk/index.ts";

/** `all` allows this approval and the others that are pending. */
export type Verdict = Answer | "all";

/** What a chat needs of a terminal. There is one for real terminals and one for dumb ones. */
export interface Surface {
  readonly width: number;
  print(lines: string[]): void;
  /** The chat's state has changed. */
  refresh(): void;
  bell(): void;
  /** Resolves to nothing once `signal` is aborted. `countPending` is called as the choices are shown, and counts this approval too. */
  ask(approval: Approval, countPending: () => number, signal: AbortSignal): Promise<Verdict>;
  pick(title: string, items: SelectItem[]): Promise<string | undefined>;
  /** Asks for text that is not shown. A dumb terminal cannot hide it. */
  askSecret?(title: string): Promise<string | undefined>;
  /** Offers text for the user to change and send, unless they are typing something else. */
  offer(text: string): void;
  /** Puts prompts that did not run back into the input, ahead of any draft. */
  giveBack(text: string): void;
  /** Lends the terminal to a screen of its own, for as long as `work` takes. A dumb terminal has none to lend. */
  lend?<Result>(work: () => Promise<Result>): Promise<Result>;
  close(): void;
}
