// The panel's way to the extension host, and through that to the daemon.
import { HearthError } from "../../../../protocol/errors.ts";
import { LIMITS } from "../../../../protocol/limits.ts";
import type { Transport, TransportListener } from "../../../core/index.ts";
import type { Host } from "../../../ui/kit/index.ts";
import type { Action, Call, Drafts, FromPanel, ToPanel } from "../wire/messages.ts";

declare function acquireVsCodeApi(): { postMessage(message: FromPanel): void };

const editor = acquireVsCodeApi();
/** A page that the editor has loaded afresh must not take up a number of the page before it. */
let lastChannel = Date.now();

/** A copy of those that the extension host keeps. */
export const drafts: Drafts = {};

export function post(message: FromPanel): void {
  editor.postMessage(message);
}

export function act(action: Action): () => void {
  return () => post({ type: "do", action });
}

/** Returns the function that stops listening. */
export function listen(onMessage: (message: ToPanel) => void): () => void {
  const take = ({ origin, data }: MessageEvent<ToPanel>): void => void (origin === window.origin && onMessage(data));
  addEventListener("message", take);
  return () => removeEventListener("message", take);
}

/** Resolves once the extension host has a daemon. */
export function openChannel(): Promise<Transport> {
  const channel = ++lastChannel;
  let listener: TransportListener | undefined;
  const transport: Transport = {
    listen(given) {
      listener = given;
    },
    send(message) {
      if (new Blob([JSON.stringify(message)]).size >= LIMITS.frameBytes)
        throw new HearthError(
          "LimitExceeded",
          `The request is over the limit of ${LIMITS.frameBytes} bytes. Send less.`,
        );
      post({ type: "call", channel, call: message as Call });
    },
    close: () => post({ type: "close", channel }),
  };
  return new Promise((resolve) => {
    const stop = listen((message) => {
      if (!("channel" in message) || message.channel !== channel) return;
      if (message.type === "rpc") return listener?.onMessage(message.message);
      if (message.type === "opened") return resolve(transport);
      stop();
      listener?.onClose();
    });
    post({ type: "open", channel });
  });
}

export const host: Host = {
  navigate(place) {
    if (place.view === "review") post({ type: "do", action: "review" });
    else post({ type: "show", sessionId: "sessionId" in place ? place.sessionId : undefined });
  },
  linkTo: () => "#",
  openFile: (file) => post({ type: "openFile", ...file }),
  openEdit: (approvalId) => post({ type: "openEdit", approvalId }),
  loadDraft: (key) => drafts[key] ?? "",
  saveDraft(key, text) {
    drafts[key] = text;
    post({ type: "draft", key, text });
  },
  // The status bar tells of news, since a notification could not be taken back when another client answers.
  notify() {},
};
