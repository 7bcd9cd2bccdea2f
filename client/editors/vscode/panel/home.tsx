import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { withAttachments } from "../../../../protocol/content/attachments.ts";
import { SessionRow } from "../../../ui/board/session-row.tsx";
import { byProject, projectName } from "../../../ui/board/standing.ts";
import { useImages } from "../../../ui/compose/images.tsx";
import { PromptBox } from "../../../ui/compose/prompt-box.tsx";
import { sendOnce } from "../../../ui/compose/prompt-id.ts";
import { Button, Empty, Field, Notice, useAction, useDraft, useUi } from "../../../ui/kit/index.ts";
import type { PanelState } from "../wire/messages.ts";
import { SignIn } from "./setup.tsx";

/** The workspace's sessions, over the prompt that starts another. */
export function Home({ state }: { state: PanelState }): JSX.Element {
  const projects = byProject(state.sessions);
  return (
    <>
      <section class="home" aria-label="Sessions">
        {projects.length === 0 && (
          <Empty icon="flame" title="No sessions here yet">
            Give Hearth a task below. Sessions from a terminal show here too.
          </Empty>
        )}
        {projects.map(([project, sessions]) => (
          <div key={project} class="project">
            <h2 class="clip">{projects.length > 1 || state.roots.length > 1 ? projectName(project) : "Sessions"}</h2>
            <ul>
              {sessions.map((session) => (
                <SessionRow key={session.sessionId} session={session} />
              ))}
            </ul>
          </div>
        ))}
      </section>
      <Starter state={state} />
    </>
  );
}

function Starter({ state: { roots, attached: items } }: { state: PanelState }): JSX.Element {
  const { host, attached } = useUi();
  const [text, setText] = useDraft("task:text");
  const [check, setCheck] = useDraft("task:check");
  const [chosen, choose] = useDraft("task:root");
  const [hasGoal, setHasGoal] = useState(check !== "");
  const [images, setImages] = useImages("task");
  const { run, error, isBusy } = useAction();
  const made = useRef({ cwd: "", sessionId: "" });
  const source = items.at(-1)?.root;
  useEffect(() => void (source && choose(source)), [source]);
  const cwd = (roots.find(({ path }) => path === chosen) ?? roots[0])?.path ?? "";

  const start = (): void => {
    if (!text.trim()) return;
    void run(async (client) => {
      await client.call("auth/require", { cwd });
      // A prompt that was refused is sent again to the session that was made for it.
      if (made.current.cwd !== cwd) made.current = { cwd, ...(await client.call("session/create", { cwd })) };
      const { sessionId } = made.current;
      const until = hasGoal && check.trim() ? { command: check } : undefined;
      const prompt = { sessionId, text: withAttachments(text, items).text, images: images[0] && images, until };
      await sendOnce(host, "task", prompt.text, (id) =>
        client.call("session/prompt", { ...prompt, id, unattended: "wait" }),
      );
      setText("");
      setCheck("");
      setImages([]);
      attached?.remove(items);
      host.navigate({ view: "session", sessionId });
    });
  };

  return (
    <div class="dock">
      <SignIn cwd={cwd} />
      <Notice tone="danger">{error}</Notice>
      {hasGoal && (
        <Field label="Go on until this command passes" isCode placeholder="npm test" value={check} onInput={setCheck} />
      )}
      <PromptBox
        label="Task"
        placeholder="What should Hearth do?"
        text={text}
        onText={setText}
        images={images}
        onImages={setImages}
        onEnter={start}
      >
        <Button kind="quiet" isCompact icon="goal" aria-pressed={hasGoal} onClick={() => setHasGoal(!hasGoal)}>
          Goal
        </Button>
        {roots.length > 1 && (
          <select
            class="button quiet compact"
            aria-label="Folder"
            value={cwd}
            onChange={(event) => choose(event.currentTarget.value)}
          >
            {roots.map(({ name, path }) => (
              <option key={path} value={path}>
                {name}
              </option>
            ))}
          </select>
        )}
        <span class="row prompt-send">
          <Button
            kind="primary"
            icon={isBusy ? "spinner" : "send"}
            label="Start"
            disabled={isBusy || !text.trim()}
            onClick={start}
          />
        </span>
      </PromptBox>
    </div>
  );
}
