import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button, Dialog, Field, Notice, useAction } from "../kit/index.ts";

interface DialogProps {
  sessionId: string;
  branch: string;
  onClose(): void;
  /** The daemon has done it, or has begun to. `text` is for the user. */
  onDone(text: string): void;
}

export function LandDialog(props: DialogProps & { base?: string; warnings: string[] }): JSX.Element {
  const { sessionId, branch, base = "its base", warnings, onClose, onDone } = props;
  const [message, setMessage] = useState("");
  const [check, setCheck] = useState("");
  const [fix, setFix] = useState(false);
  const action = useAction();
  const land = (event: Event): void => {
    event.preventDefault();
    void action.run(async (client) => {
      const terms = { message: message.trim() || undefined, check: check.trim() || undefined, fix };
      await client.call("worktree/land", { sessionId, ...terms });
      await client.markSeen(sessionId);
      onClose();
      onDone("");
    });
  };
  return (
    <Dialog title={`Land ${branch}`} onClose={onClose}>
      <form class="stack" onSubmit={land}>
        <p class="muted">
          Every hunk that you have not reverted is committed and put on top of {base}, which moves only if the check
          passes.
        </p>
        <Notice tone="warn">{warnings.join("\n")}</Notice>
        <Field label="Commit message" hint="By default, the session's title." value={message} onInput={setMessage} />
        <Field
          label="Check"
          hint="By default the session's goal, or else the project's check."
          isCode
          value={check}
          onInput={setCheck}
        />
        <label class="row review-choice">
          <input type="checkbox" checked={fix} onChange={({ currentTarget }) => setFix(currentTarget.checked)} />
          Let the agent fix a conflict or a failed check
        </label>
        <Notice tone="danger">{action.error}</Notice>
        <div class="actions">
          <Button onClick={onClose}>Not now</Button>
          <Button type="submit" kind="primary" icon="land" disabled={action.isBusy}>
            Land
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

export function DiscardDialog({ sessionId, branch, onClose, onDone }: DialogProps): JSX.Element {
  const action = useAction();
  const discard = (): void =>
    void action.run(async (client) => {
      const { notes } = await client.call("worktree/discard", { sessionId });
      await client.markSeen(sessionId);
      onClose();
      onDone([`Discarded ${branch}.`, ...notes].join(" "));
    });
  return (
    <Dialog title={`Discard ${branch}?`} onClose={onClose}>
      <p class="muted">
        Its worktree and branch are removed. The work is kept, and you can restore it, except for folders that git
        ignores as a whole.
      </p>
      <Notice tone="danger">{action.error}</Notice>
      <div class="actions">
        <Button onClick={onClose}>Not now</Button>
        <Button kind="danger" icon="trash" disabled={action.isBusy} onClick={discard}>
          Discard
        </Button>
      </div>
    </Dialog>
  );
}

export function RestoreButton({ sessionId, onDone }: Pick<DialogProps, "sessionId" | "onDone">): JSX.Element {
  const action = useAction();
  const restore = (): void =>
    void action.run(async (client) => {
      const { branch, notes } = await client.call("worktree/restore", { sessionId });
      onDone([`Restored ${branch}.`, ...notes].join(" "));
    });
  return (
    <>
      <Button icon="undo" disabled={action.isBusy} onClick={restore}>
        Restore
      </Button>
      <Notice tone="danger">{action.error}</Notice>
    </>
  );
}
