import type { JSX } from "preact";
import { useEffect, useErrorBoundary } from "preact/hooks";
import { messageOf } from "../../../../protocol/errors.ts";
import { Button, Failure, Loading, type Ui, UiContext } from "../../../ui/kit/index.ts";
import { ConversationView } from "../../../ui/session/conversation.tsx";
import { SessionFrame } from "../../../ui/session/frame.tsx";
import type { PanelState } from "../wire/messages.ts";
import { host } from "./editor.ts";
import { Home } from "./home.tsx";
import { LinkNotice, NoFolder, SignIn } from "./setup.tsx";

interface ShellProps {
  state: PanelState;
  /** Absent until the daemon has first been reached. */
  ui: Ui | undefined;
  /** Rises when the cursor should go to the prompt. */
  focusCount: number;
}

export function Shell({ state, ui, focusCount }: ShellProps): JSX.Element {
  useEffect(() => (focusCount > 0 ? focusPrompt() : undefined), [focusCount]);
  const { link, roots, sessionId } = state;
  return (
    <main>
      <LinkNotice link={link} />
      {ui && (
        <UiContext.Provider value={ui}>
          {roots.length === 0 ? <NoFolder /> : <Screen key={sessionId} state={state} />}
        </UiContext.Provider>
      )}
      {!ui && link.state === "connected" && <Loading label="Connecting" />}
    </main>
  );
}

function Screen({ state }: { state: PanelState }): JSX.Element {
  const [fault, retry] = useErrorBoundary((error) => console.error(error));
  const { sessionId } = state;
  if (fault) return <Failure error={messageOf(fault)} onRetry={retry} />;
  if (!sessionId) return <Home state={state} />;
  return (
    <>
      <SessionFrame sessionId={sessionId} tab="session" tabs={["session", "review"]}>
        {(info) => (
          <>
            <SignIn cwd={info.cwd} sessionId={sessionId} />
            <ConversationView info={info} />
          </>
        )}
      </SessionFrame>
      {/* The styles hide this while the session has its own heading. A deleted session has none. */}
      <div class="way-back">
        <Button onClick={() => host.navigate({ view: "inbox" })}>All sessions</Button>
      </div>
    </>
  );
}

/** Waits for the prompt, which is not there until the session has loaded. */
function focusPrompt(): () => void {
  const observer = new MutationObserver(focus);
  function focus(): void {
    const prompt = document.querySelector("textarea");
    prompt?.focus();
    if (prompt) observer.disconnect();
  }
  observer.observe(document.body, { childList: true, subtree: true });
  focus();
  return () => observer.disconnect();
}
