import type { Host } from "../../ui/kit/index.ts";
import { pathOf } from "./routes.ts";
import { after } from "./timers.ts";

const DRAFT = "hearth.draft.";
/** Drafts hold here too, for a browser whose storage is full or forbidden. */
const drafts = new Map<string, string>();

/** The browser as the components' host. A move is announced as `popstate`, just as Back is. */
export const host: Host = {
  after,
  linkTo: pathOf,
  navigate(place) {
    if (pathOf(place) !== location.pathname) history.pushState(null, "", pathOf(place));
    dispatchEvent(new PopStateEvent("popstate"));
  },
  loadDraft: (key) => drafts.get(key) ?? attempt(() => localStorage.getItem(DRAFT + key)) ?? "",
  saveDraft(key, text) {
    drafts.set(key, text);
    attempt(() => (text ? localStorage.setItem(DRAFT + key, text) : localStorage.removeItem(DRAFT + key)));
  },
  notify({ title, body, place }) {
    if (document.hasFocus() || notifying() !== "granted") return;
    // The tag makes one notification of those from several tabs.
    const shown = attempt(() => new Notification(title, { body, tag: title + body, icon: "/icon.svg" }));
    shown?.addEventListener("click", () => {
      focus();
      host.navigate(place);
    });
  },
};

export function notifying(): NotificationPermission {
  if (!("Notification" in window)) return "denied";
  // Chrome on Android would grant them, but refuses to make one. Without permission, this one is shown nowhere.
  const isRefused = Notification.permission === "default" && !attempt(() => new Notification(""));
  return isRefused ? "denied" : Notification.permission;
}

function attempt<Value>(act: () => Value): Value | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}
