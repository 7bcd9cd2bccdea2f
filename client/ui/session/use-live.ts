import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../protocol/errors.ts";
import { PagedSession } from "../../core/paged-session.ts";
import { type Loaded, useUi } from "../kit/index.ts";

/** Changes are drawn together, at most this often. */
const FRAME_MS = 33;

/** A session from its end on, redrawn as it changes. The client catches up by itself after a lost connection. */
export function useLive(sessionId: string): Loaded<PagedSession> {
  const { client, epoch } = useUi();
  const [state, setState] = useState<{ data?: PagedSession; error?: string }>({});
  const [round, setRound] = useState(0);
  const timer = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);
  const reload = (): void => setRound((last) => last + 1);
  useEffect(() => {
    let isCurrent = true;
    const onChange = (): void => {
      timer.current ??= setTimeout(() => {
        timer.current = undefined;
        setState((last) => ({ ...last }));
      }, FRAME_MS);
    };
    const onError = (error: unknown): void => {
      if (isCurrent) setState((last) => ({ ...last, error: messageOf(error) }));
    };
    const opening = PagedSession.open(client, sessionId, { resume: true, onChange, onError });
    opening.then((data) => isCurrent && setState({ data }), onError);
    return () => {
      isCurrent = false;
      opening.then((paged) => paged.close()).catch(() => {});
    };
  }, [client, sessionId, round]);
  useEffect(() => {
    if (state.error) reload();
  }, [epoch]);
  return { ...state, reload };
}
