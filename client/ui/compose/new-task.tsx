import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Client } from "../../core/client.ts";
import { Button, Field, Notice, type Place, Tabs, useAction, useDraft, useUi } from "../kit/index.ts";
import { useImages } from "./images.tsx";
import { PromptBox } from "./prompt-box.tsx";
import { sendOnce } from "./prompt-id.ts";
import { MODE_NAMES, type Mode } from "./settings.tsx";
import { orderOf } from "./slash.ts";

const PLACES = { folder: "In the folder", worktree: "In a worktree", attempts: "Best of N" };
const HINTS: Record<keyof typeof PLACES, string> = {
  folder: "It changes your own files as it works.",
  worktree: "It works on a branch of its own, which you review and land.",
  attempts: "Several attempts work side by side, each in a worktree. You land the best.",
};

/** Starts a session. `folders` are offered, and the first of them is the default. */
export function NewTaskView({ folders }: { folders: string[] }): JSX.Element {
  const { host } = useUi();
  const [text, setText] = useDraft("task:text");
  const [check, setCheck] = useDraft("task:check");
  const [images, setImages] = useImages("task");
  const [folder, setFolder] = useState(host.loadDraft("task:folder") || undefined);
  const [where, setWhere] = useState<keyof typeof PLACES>("folder");
  const [form, setForm] = useState({ mode: "", tries: "", budget: "", count: "3", models: "" });
  const field = (name: keyof typeof form) => ({
    value: form[name],
    onInput: (value: string) => setForm({ ...form, [name]: value }),
  });
  const { run, error, isBusy } = useAction();
  const made = useRef({ choices: "", sessionId: "" });
  // The default must not change under the user when another project becomes the latest.
  const offered = useRef("");
  offered.current ||= folders[0] ?? "";
  const cwd = folder ?? offered.current;

  const start = async (client: Client): Promise<Place> => {
    const settings = form.mode ? { mode: form.mode as Mode, autoApprove: false } : undefined;
    const until = {
      command: check,
      tries: Number(form.tries) || undefined,
      budgetUsd: Number(form.budget) || undefined,
    };
    await client.call("auth/require", { cwd, settings });
    // Before the session is made, so that a mistake leaves none behind.
    const order = await orderOf(client, cwd, text);
    if (order.compact) throw new Error("A new task has no conversation to compact.");
    const task = { ...order, images: images[0] && images };
    if (where === "attempts") {
      if (order.gather)
        throw new Error("This command runs commands or reads files first, which Best of N cannot. Use a worktree.");
      const models = form.models.match(/[^\s,]+/g) ?? undefined;
      const params = { ...task, cwd, until, settings, models, count: Number(form.count) };
      const { sessionIds } = await client.call("attempts/start", params);
      return { view: "attempts", sessionId: sessionIds[0] ?? "" };
    }
    // A prompt that was refused is sent again to the session that was made for it.
    const choices = JSON.stringify([cwd, where, settings]);
    if (made.current.choices !== choices) {
      const worktree = where === "worktree" ? { task: text } : undefined;
      made.current = { choices, ...(await client.call("session/create", { cwd, settings, worktree })) };
    }
    const { sessionId } = made.current;
    // A command may name its folder, and a worktree is another one.
    if (where === "worktree" && order.text !== text)
      Object.assign(task, await orderOf(client, (await client.call("session/get", { sessionId })).cwd, text));
    const prompt = { ...task, sessionId, until: check.trim() ? until : undefined, unattended: "wait" } as const;
    await sendOnce(host, "task", text, (id) => client.call("session/prompt", { ...prompt, id }));
    return { view: "session", sessionId };
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    void run(async (client) => {
      const place = await start(client);
      setText("");
      setCheck("");
      setImages([]);
      host.saveDraft("task:folder", "");
      host.navigate(place);
    });
  };

  return (
    <form class="view new-task" onSubmit={submit}>
      <h1>New task</h1>
      <PromptBox
        label="Task"
        placeholder="What should Hearth do?"
        text={text}
        onText={setText}
        images={images}
        onImages={setImages}
      />
      <div class="task-fields">
        <Field
          label="Folder"
          required
          isCode
          placeholder="/path/to/project"
          value={cwd}
          suggestions={folders}
          onInput={(typed) => {
            setFolder(typed);
            host.saveDraft("task:folder", typed);
          }}
        />
        <Field label="Mode" options={{ "": "As configured", ...MODE_NAMES }} {...field("mode")} />
      </div>
      <div class="field">
        <Tabs label="Where it works" options={PLACES} value={where} onChange={(next) => setWhere(next)} />
        <p>{HINTS[where]}</p>
      </div>
      {where === "attempts" && (
        <div class="task-fields">
          <Field
            label="Models (optional)"
            isCode
            hint="Separated by commas, and dealt out in turn."
            {...field("models")}
          />
          <Field label="Attempts" type="number" required min={2} max={10} {...field("count")} />
        </div>
      )}
      <Field
        label={where === "attempts" ? "Goal" : "Goal (optional)"}
        required={where === "attempts"}
        isCode
        placeholder="npm test"
        hint="A command. Hearth keeps working until it passes, even with this page closed."
        value={check}
        onInput={setCheck}
      />
      {check.trim() && (
        <div class="task-fields even">
          <Field label="Most tries" type="number" min={1} max={1000} placeholder="10" {...field("tries")} />
          <Field label="Budget in dollars" type="number" min={0.01} step="any" placeholder="10" {...field("budget")} />
        </div>
      )}
      <Notice tone="danger">{error}</Notice>
      <div class="actions">
        <Button type="submit" kind="primary" icon={isBusy ? "spinner" : undefined} disabled={isBusy || !text.trim()}>
          Start
        </Button>
      </div>
    </form>
  );
}
