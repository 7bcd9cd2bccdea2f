import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { withAttachments } from "../../../protocol/content/attachments.ts";
import type { SessionInfo } from "../../../protocol/methods/methods.ts";
import type { SessionView } from "../../core/view/view.ts";
import { printableLine } from "../../display/printable.ts";
import { Button, Link, Notice, useAction, useDraft, useLoad, useUi } from "../kit/index.ts";
import { useImages } from "./images.tsx";
import { PromptBox } from "./prompt-box.tsx";
import { isOwnPrompt, sendOnce } from "./prompt-id.ts";
import { MODE_NAMES, type Mode, ModelDialog } from "./settings.tsx";
import { orderOf } from "./slash.ts";
import { UndoDialog } from "./undo.tsx";

interface ComposerProps {
  info: SessionInfo;
  view: SessionView;
  onSend(): void;
}

/** Prompts, steers and stops a session, and changes its mode and model. */
export function Composer({ info: { sessionId, cwd, worktree }, view, onSend }: ComposerProps): JSX.Element {
  const { client, host, attached } = useUi();
  const key = `prompt:${sessionId}`;
  const [text, setText] = useDraft(key);
  const [images, setImages] = useImages(key);
  const [dialog, setDialog] = useState<"model" | "undo">();
  const [sending, control] = [useAction(), useAction()];
  const config = useLoad(
    (client) => client.call("config/get", { sessionId }),
    [sessionId, JSON.stringify(view.settings)],
  );
  const settings = config.data?.settings;
  const isBusy = Boolean(view.turn || view.landing);
  const maySend = text.trim() !== "" && !sending.isBusy;
  const offer = (earlier: string): void => setText([earlier, host.loadDraft(key)].filter(Boolean).join("\n\n"));

  const send = (wanted: "steer" | "queue"): void => {
    if (!maySend) return;
    onSend();
    void sending.run(async (client) => {
      const order = await orderOf(client, cwd, text);
      // A command that gathers or compacts is a turn of its own.
      const delivery = order.gather || order.compact ? "queue" : wanted;
      const whole = withAttachments(order.text, attached?.items ?? []).text;
      const prompt = {
        ...order,
        sessionId,
        text: whole,
        delivery,
        images: images[0] && images,
        unattended: "wait",
      } as const;
      await sendOnce(host, key, whole, (id) => client.call("session/prompt", { ...prompt, id }));
      // What was typed while the prompt was on its way stays.
      const now = host.loadDraft(key);
      setText(now.startsWith(text) ? now.slice(text.length) : now);
      setImages([]);
      attached?.remove(attached.items);
    });
  };
  const stop = (): Promise<void> =>
    control.run(async (client) => {
      const own = [...view.queued.values()].filter((prompt) => isOwnPrompt(prompt.key));
      const withdraw = own.flatMap((prompt) => prompt.key ?? []);
      const { withdrawn = [] } = await client.call("session/cancel", { sessionId, withdraw });
      offer(own.flatMap((prompt) => (withdrawn.includes(prompt.key ?? "") ? prompt.text : [])).join("\n\n"));
    });
  const setMode = (mode: Mode): Promise<void> =>
    control.run((client) => client.call("session/update", { sessionId, settings: { mode, autoApprove: false } }));
  const close = (): void => setDialog(undefined);

  if (worktree?.state === "discarded")
    return (
      <Notice icon="trash">
        Its worktree was discarded. To go on, restore it under <Link to={{ view: "review", sessionId }}>Changes</Link>.
      </Notice>
    );
  return (
    <>
      <Notice tone="danger">{sending.error ?? control.error}</Notice>
      <PromptBox
        label="Prompt"
        placeholder={view.turn ? "Steer the work under way…" : "Say what to do next…"}
        text={text}
        onText={(typed) => {
          setText(typed);
          if (typed) client.typing(sessionId);
        }}
        images={images}
        onImages={setImages}
        onEnter={() => send(view.turn ? "steer" : "queue")}
      >
        {!isBusy && <Button kind="quiet" isCompact icon="undo" label="Undo…" onClick={() => setDialog("undo")} />}
        {settings && (
          <>
            <select
              class="button quiet compact"
              aria-label="Mode"
              value={settings.autoApprove ? "yolo" : settings.mode}
              onChange={(event) => setMode(event.currentTarget.value as Mode)}
            >
              {Object.entries(MODE_NAMES).map(([mode, name]) => (
                <option key={mode} value={mode}>
                  {name}
                </option>
              ))}
            </select>
            <button type="button" class="button quiet compact prompt-model" onClick={() => setDialog("model")}>
              <span class="unseen">Model: </span>
              <span class="clip">{printableLine(settings.model || "Choose")}</span>
            </button>
          </>
        )}
        <span class="row prompt-send">
          {isBusy && <Button icon="stop" label="Stop" disabled={control.isBusy} onClick={stop} />}
          {view.turn && maySend && (
            <Button title="Send it once this turn is over" onClick={() => send("queue")}>
              Queue
            </Button>
          )}
          <Button
            kind="primary"
            icon="send"
            label={view.turn ? "Steer" : "Send"}
            disabled={!maySend}
            onClick={() => send(view.turn ? "steer" : "queue")}
          />
        </span>
      </PromptBox>
      {dialog === "undo" && <UndoDialog sessionId={sessionId} onPrompt={offer} onClose={close} />}
      {dialog === "model" && settings && (
        <ModelDialog
          sessionId={sessionId}
          cwd={cwd}
          provider={settings.provider}
          model={settings.model}
          onClose={close}
        />
      )}
    </>
  );
}
