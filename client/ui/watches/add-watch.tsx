import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { SessionInfo } from "../../../protocol/methods/methods.ts";
import { oneLine } from "../../../protocol/text.ts";
import { projectName, projectOf, titleOf } from "../board/standing.ts";
import { Button, Dialog, Field, Notice, useAction, useDraft } from "../kit/index.ts";
import { TRIGGERS, triggerField } from "./triggers.ts";

const KINDS = Object.fromEntries(Object.entries(TRIGGERS).map(([kind, { name }]) => [kind, name]));
const PLACES = { same: "In this session", fresh: "In a new session", worktree: "In a new session and worktree" };

interface Props {
  /** Without it, the user chooses one of `sessions`. */
  sessionId?: string;
  sessions: SessionInfo[];
  onClose(): void;
  onAdded(): void;
}

function sessionName(session: SessionInfo): string {
  return `${oneLine(titleOf(session), 60)} · ${projectName(projectOf(session))}`;
}

export function AddWatch({ sessionId: given, sessions, onClose, onAdded }: Props): JSX.Element {
  const [text, setText] = useDraft(`watch:${given ?? ""}`);
  const [form, setForm] = useState({
    sessionId: given ?? sessions[0]?.sessionId ?? "",
    kind: "delay",
    when: "",
    place: "same",
    until: "",
    firings: "",
    budget: "",
  });
  const bind = (key: keyof typeof form): { value: string; onInput(value: string): void } => ({
    value: form[key],
    onInput: (value) => setForm((last) => ({ ...last, [key]: value, ...(key === "kind" && { when: "" }) })),
  });
  const { label, hint, type, isTimed, read } = triggerField(form.kind);
  const firesOnce = form.kind === "delay" || form.kind === "time";
  const action = useAction();
  const add = (event: Event): void => {
    event.preventDefault();
    void action.run(async (client) => {
      const budgetUsd = form.budget ? Number(form.budget) : undefined;
      await client.call("watch/add", {
        sessionId: form.sessionId,
        text,
        on: read(form.when.trim()),
        ...(isTimed && form.place !== "same" && { [form.place]: true }),
        until: form.until.trim() ? { command: form.until, budgetUsd } : undefined,
        maxFirings: form.firings && !firesOnce ? Number(form.firings) : undefined,
        budgetUsd,
      });
      setText("");
      onAdded();
    });
  };
  return (
    <Dialog title="Add a watch" onClose={onClose}>
      <form class="stack" onSubmit={add}>
        {!given && (
          <Field
            label="Session"
            options={Object.fromEntries(sessions.map((session) => [session.sessionId, sessionName(session)]))}
            {...bind("sessionId")}
          />
        )}
        <Field label="When" options={KINDS} {...bind("kind")} />
        <Field
          key={form.kind}
          label={label}
          hint={hint}
          type={type}
          step="any"
          isCode={!type}
          required
          {...bind("when")}
        />
        <Field
          label="Prompt"
          hint="The agent gets this, with what happened."
          rows={3}
          required
          value={text}
          onInput={setText}
        />
        <details class="watch-options">
          <summary class="muted small">Goal and limits</summary>
          <div class="stack">
            {isTimed && <Field label="Each firing runs" options={PLACES} {...bind("place")} />}
            <Field label="Goal" hint="Each firing goes on until this command passes." isCode {...bind("until")} />
            <div class="row">
              {!firesOnce && (
                <Field label="Most firings" type="number" min={1} placeholder="100" {...bind("firings")} />
              )}
              <Field
                label="Budget in dollars"
                type="number"
                min={0.01}
                step="any"
                placeholder="10"
                {...bind("budget")}
              />
            </div>
          </div>
        </details>
        <Notice tone="danger">{action.error}</Notice>
        <div class="actions">
          <Button onClick={onClose}>Not now</Button>
          <Button type="submit" kind="primary" disabled={action.isBusy}>
            Add
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
