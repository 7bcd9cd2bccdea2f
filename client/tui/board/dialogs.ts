// What the board asks at its foot. While one is open, it gets every key.
import { Input, matchesKey } from "@earendil-works/pi-tui";
import { printableLine } from "../../display/printable.ts";
import { changePaste } from "../terminal/paste.ts";
import type { Scene } from "../terminal/screen.ts";
import { wrap } from "../text/lines.ts";
import { style } from "../text/theme.ts";

/** `done` gets the text, or nothing if the user backs out. */
export function taskBox(draft: string, done: (task: string | undefined) => void): Scene {
  const input = new Input();
  if (draft) input.handleInput(draft);
  input.onSubmit = (text) => done(text.trim() || undefined);
  input.onEscape = () => done(undefined);
  return {
    render: (width) => [...input.render(width), style.dim("The task for a new worktree · enter start · esc back")],
    // The library would join a paste's lines with nothing between them.
    handleInput: (key) => input.handleInput(changePaste(key, (text) => printableLine(text.replaceAll("\r", "\n")))),
  };
}

/** Any key but `y` is a no. */
export function confirmation(question: string, done: (isConfirmed: boolean) => void): Scene {
  return {
    render: (width) => [
      ...wrap(printableLine(question), width).map(style.yellow),
      style.dim("y yes · any other key no"),
    ],
    handleInput: (key) => done(matchesKey(key, "y")),
  };
}
