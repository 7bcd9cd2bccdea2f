import { CURSOR_MARKER, Input } from "@earendil-works/pi-tui";
import { style } from "../text/theme.ts";

const MOST_DOTS = 40;

/** Takes a key or a token. What is typed is never drawn, and goes into no history. */
export class SecretInput {
  private readonly input = new Input();

  constructor(
    private readonly title: string,
    done: (secret: string | undefined) => void,
  ) {
    this.input.onSubmit = (text) => done(text.trim() || undefined);
    this.input.onEscape = () => done(undefined);
  }

  render(): string[] {
    const dots = "•".repeat(Math.min(MOST_DOTS, this.input.getValue().length));
    return [`${style.bold(this.title)} ${style.dim("· enter to save · esc to go back")}`, `> ${dots}${CURSOR_MARKER}`];
  }

  handleInput(key: string): void {
    this.input.handleInput(key);
  }
}
