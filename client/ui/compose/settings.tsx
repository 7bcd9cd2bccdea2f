import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { MODES } from "../../../protocol/settings/choices.ts";
import { printableLine } from "../../display/printable.ts";
import { Button, Dialog, Field, Notice, useAction, useLoad } from "../kit/index.ts";

export type Mode = (typeof MODES)[number];

export const MODE_NAMES: Record<Mode, string> = {
  plan: "Plan only",
  ask: "Ask first",
  "accept-edits": "Accept edits",
  yolo: "Never ask",
};

interface ModelProps {
  sessionId: string;
  cwd: string;
  provider: string;
  model: string;
  onClose(): void;
}

export function ModelDialog({ sessionId, cwd, onClose, ...inUse }: ModelProps): JSX.Element {
  const [settings, setSettings] = useState(inUse);
  const { provider, model } = settings;
  const providers = useLoad((client) => client.call("providers/list", {}), []);
  const models = useLoad((client) => client.call("models/list", { provider }), [provider]);
  const { run, error, isBusy } = useAction();
  const save = (event: Event): void => {
    event.preventDefault();
    void run(async (client) => {
      const chosen = { provider, model: model.trim() };
      await client.call("auth/require", { cwd, sessionId, settings: chosen });
      await client.call("session/update", { sessionId, settings: chosen });
      onClose();
    });
  };
  const names = providers.data?.providers.map(({ name }) => name) ?? [provider];
  return (
    <Dialog title="Change the model" onClose={onClose}>
      <form class="stack" onSubmit={save}>
        <Field
          label="Provider"
          value={provider}
          options={Object.fromEntries(names.map((name) => [name, printableLine(name)]))}
          onInput={(next) => setSettings({ provider: next, model: "" })}
        />
        <Field
          label="Model"
          required
          isCode
          value={model}
          suggestions={models.data?.models}
          hint={models.error ? `Its models could not be listed: ${models.error}` : "It answers from the next turn on."}
          onInput={(next) => setSettings({ provider, model: next })}
        />
        <Notice tone="danger">{error ?? providers.error}</Notice>
        <div class="actions">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" kind="primary" disabled={isBusy}>
            Use this model
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
