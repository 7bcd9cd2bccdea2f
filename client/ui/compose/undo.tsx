import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { splitAttachments } from "../../../protocol/content/attachments.ts";
import type { UndoScope } from "../../../protocol/content/event-parts.ts";
import { oneLine } from "../../../protocol/text.ts";
import { printable } from "../../display/printable.ts";
import { DiffView } from "../code/diff.tsx";
import { Button, Dialog, Loading, Notice, Tabs, useAction, useLoad } from "../kit/index.ts";

const SCOPES: Record<UndoScope, string> = { files: "Files", conversation: "Conversation", both: "Both" };

interface UndoProps {
  sessionId: string;
  /** Given the prompt that left the conversation, so that it can be edited and sent again. */
  onPrompt(text: string): void;
  onClose(): void;
}

/** Shows what an undo would do before it does it. */
export function UndoDialog({ sessionId, onPrompt, onClose }: UndoProps): JSX.Element {
  const [what, setWhat] = useState<UndoScope>("files");
  const { data, error } = useLoad((client) => client.call("session/undo", { sessionId, what, dryRun: true }), [what]);
  const action = useAction();
  const undo = (): Promise<void> =>
    action.run(async (client) => {
      const { prompt } = await client.call("session/undo", { sessionId, what, turnId: data?.turns[0] });
      if (prompt) onPrompt(splitAttachments(prompt).typed);
      onClose();
    });
  return (
    <Dialog title="Undo the last turn" onClose={onClose}>
      <Tabs label="What to take back" options={SCOPES} value={what} onChange={setWhat} />
      {!data && !error && <Loading />}
      <Notice>{error}</Notice>
      {data?.prompt && (
        <p class="lines">“{printable(oneLine(data.prompt, 200))}” and its replies leave the conversation.</p>
      )}
      {data?.diff && <DiffView diff={data.diff} />}
      <Notice tone="warn">{data?.skipped.map((each) => `Not undone: ${printable(each)}`).join("\n")}</Notice>
      <Notice tone="danger">{action.error}</Notice>
      <div class="actions">
        <Button onClick={onClose}>Cancel</Button>
        <Button kind="primary" disabled={!data || action.isBusy} onClick={undo}>
          Undo
        </Button>
      </div>
    </Dialog>
  );
}
