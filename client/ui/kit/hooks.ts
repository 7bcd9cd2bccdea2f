import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../protocol/errors.ts";
import type { Client } from "../../core/client.ts";
import { useUi } from "./context.ts";

export interface Loaded<Data> {
  /** Stays while it is loaded again, and when that fails. */
  data?: Data;
  error?: string;
  reload(): void;
}

/** Loads when `keys` change, after a reconnection, and `everyMs` after each load. A late answer is dropped. */
export function useLoad<Data>(
  load: (client: Client) => Promise<Data>,
  keys: unknown[],
  everyMs?: number,
): Loaded<Data> {
  const { client, host, epoch } = useUi();
  const subject = useMemo(() => ({}), keys);
  const [state, setState] = useState<{ subject?: object; data?: Data; error?: string }>({});
  const [round, setRound] = useState(0);
  const reload = (): void => setRound((last) => last + 1);
  // A plain effect waits for a frame or a timer, and a hidden tab gets neither in time.
  useLayoutEffect(() => {
    let isCurrent = true;
    let cancel: (() => void) | undefined;
    const settle = (result: typeof state): void => {
      if (!isCurrent) return;
      setState((last) => ({ subject, data: last.subject === subject ? last.data : undefined, ...result }));
      if (everyMs) cancel = host.after?.(everyMs, reload) ?? after(everyMs, reload);
    };
    load(client).then(
      (data) => settle({ data }),
      (error) => settle({ error: messageOf(error) }),
    );
    return () => {
      isCurrent = false;
      cancel?.();
    };
  }, [client, epoch, round, subject, everyMs]);
  return state.subject === subject ? { data: state.data, error: state.error, reload } : { reload };
}

function after(ms: number, act: () => void): () => void {
  const timer = setTimeout(act, ms);
  return () => clearTimeout(timer);
}

export interface Action {
  /** Never rejects: a failure becomes `error`. Does nothing while an earlier run is under way. */
  run(act: (client: Client) => Promise<unknown>): Promise<void>;
  isBusy: boolean;
  error?: string;
}

export function useAction(): Action {
  const { client } = useUi();
  const [state, setState] = useState<Omit<Action, "run">>({ isBusy: false });
  const isRunning = useRef(false);
  const run: Action["run"] = async (act) => {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    try {
      await act(client);
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, error: messageOf(error) });
    } finally {
      isRunning.current = false;
    }
  };
  return { ...state, run };
}

/** Text that the host keeps, so that it outlives the component and a reload. */
export function useDraft(key: string): [string, (text: string) => void] {
  const { host } = useUi();
  const draft = useMemo(() => ({ text: host.loadDraft(key) }), [host, key]);
  const [, redraw] = useState({});
  const setText = (text: string): void => {
    draft.text = text;
    host.saveDraft(key, text);
    redraw({});
  };
  return [draft.text, setText];
}
