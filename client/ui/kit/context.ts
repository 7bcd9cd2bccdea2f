import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Attachment } from "../../../protocol/content/attachments.ts";
import type { Client } from "../../core/client.ts";

/** Somewhere that the user can be. */
export type Place =
  | { view: "inbox" | "new" | "usage" }
  | { view: "session" | "review" | "attempts"; sessionId: string }
  | { view: "watches"; sessionId?: string };

/** What the components need of the page or the editor that shows them. */
export interface Host {
  navigate(place: Place): void;
  /** The `href` of a link to a place. A plain click on the link still goes through `navigate`. */
  linkTo(place: Place): string;
  /** Absent where files cannot be opened, and then paths are plain text. `path` may be relative to `cwd`. */
  openFile?(file: { cwd: string; path: string; line?: number }): void;
  /** Shows a proposed edit in the host's own diff view, if it has one. */
  openEdit?(approvalId: string): void;
  loadDraft(key: string): string;
  /** An empty text forgets the draft. */
  saveDraft(key: string, text: string): void;
  /** Something wants the user's attention. The host decides whether to show it. */
  notify(news: { title: string; body: string; place: Place }): void;
  /** A timer that keeps its pace out of sight, where `setTimeout` is held back. Returns what cancels it. */
  after?(ms: number, act: () => void): () => void;
}

export interface Ui {
  client: Client;
  host: Host;
  /** Rises each time the connection is restored, so that what was loaded is loaded again. */
  epoch: number;
  /** What the host has picked to go with the next prompt, such as an editor's selection. */
  attached?: { items: Attachment[]; remove(items: Attachment[]): void };
}

export const UiContext = createContext<Ui | undefined>(undefined);

export function useUi(): Ui {
  const ui = useContext(UiContext);
  if (!ui) throw new Error("A component of client/ui must stand inside a UiContext.");
  return ui;
}
