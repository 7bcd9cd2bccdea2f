import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { messageOf } from "../../../protocol/errors.ts";
import type { Desk } from "../../core/review/desk.ts";
import { Dialog } from "../kit/index.ts";
import type { LiveReview } from "./live-review.ts";

export interface Shortcut {
  keys: string[];
  does: string;
  /** Holding the key down goes on. */
  repeats?: boolean;
  run(key: string): void;
}

/** The terminal's keys. Each acts on the hunk that is under the cursor as it is pressed. */
export function hunkShortcuts(live: LiveReview, desk: Desk): Shortcut[] {
  return [
    {
      keys: ["n", "p"],
      does: "The next or previous hunk",
      repeats: true,
      run: (key) => live.go(() => desk.move(key === "n" ? 1 : -1)),
    },
    {
      keys: ["]", "["],
      does: "The next or previous file",
      repeats: true,
      run: (key) => live.go(() => desk.moveFile(key === "]" ? 1 : -1)),
    },
    {
      keys: ["y", "Y"],
      does: "Keep the hunk and move on, or take that back",
      run(key) {
        live.keep([desk.chosen().hunk], key === "y");
        if (key === "y") live.go(() => desk.move(1));
      },
    },
    { keys: ["x"], does: "Revert the hunk", run: () => live.revert([desk.chosen().hunk], desk.chosen().file.path) },
    { keys: ["u"], does: "Undo the last revert", run: () => live.undo() },
    {
      keys: ["c"],
      does: "Comment on the hunk. Esc leaves the comment",
      run: () => live.edit(desk.chosen().hunk.hunkId),
    },
    { keys: ["s"], does: "Send the comments", run: () => live.send() },
  ];
}

/** Keys that are typed into a field or a dialog are left alone. */
export function useShortcuts(live: LiveReview, shortcuts: Shortcut[]): void {
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const isChord = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
      if (isChord || event.defaultPrevented || (event.target as Element).closest("input, textarea, select, dialog"))
        return;
      const shortcut = shortcuts.find(({ keys }) => keys.includes(event.key));
      if (!shortcut || (event.repeat && !shortcut.repeats)) return;
      event.preventDefault();
      try {
        shortcut.run(event.key);
      } catch (error) {
        live.say(messageOf(error), true);
      }
    };
    document.addEventListener("keydown", press);
    return () => document.removeEventListener("keydown", press);
  });
}

export function KeysDialog({ shortcuts, onClose }: { shortcuts: Shortcut[]; onClose(): void }): JSX.Element {
  return (
    <Dialog title="Keys" onClose={onClose}>
      <dl class="review-keys">
        {shortcuts.flatMap(({ keys, does }) => [
          <dt key={keys[0]}>
            {keys.map((key) => (
              <kbd key={key}>{key}</kbd>
            ))}
          </dt>,
          <dd key={does}>{does}</dd>,
        ])}
      </dl>
    </Dialog>
  );
}
