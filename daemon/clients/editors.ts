import { hash } from "node:crypto";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { BufferCallback } from "../../protocol/methods/methods.ts";
import { readWhole } from "../../tools/changes/overlay.ts";
import { SilentEditor } from "../../tools/files/unsaved.ts";
import type { Place } from "../../tools/folder.ts";
import { decodeText, isBinary } from "../../tools/text/encoding.ts";

export interface Editor {
  /** Nothing if it does not have the file, has gone, or `signal` is aborted first. */
  readBuffer(request: BufferCallback, signal: AbortSignal): Promise<string | undefined>;
}

const PATIENCE_MS = 5000;
/** For an editor that missed the last question. */
const GLANCE_MS = 50;
/** An answer that comes this late still shows that the editor is back. */
const LISTEN_MS = 60_000;
const NO_ANSWER = Symbol("no answer");
const VERSIONS_KEPT = 8;

/** The connected editors that share their buffers with a session. */
export class Editors {
  /** `saved` has, by real path, the versions lately seen on disk. A buffer that holds one has only yet to reload. */
  private readonly connected = new Map<Editor, { sessions: Set<string>; saved: Map<string, string[]> }>();
  private readonly silent = new WeakSet<Editor>();

  add(sessionId: string, editor: Editor): void {
    const entry = this.connected.get(editor) ?? { sessions: new Set(), saved: new Map() };
    entry.sessions.add(sessionId);
    this.connected.set(editor, entry);
  }

  remove(editor: Editor): void {
    this.connected.delete(editor);
  }

  /** Throws `SilentEditor` if that cannot be known. */
  async unsavedText(sessionId: string, cwd: string, place: Place, turn: AbortSignal): Promise<string | undefined> {
    let isUnknown = false;
    for (const [editor, { sessions, saved }] of this.connected) {
      if (!sessions.has(sessionId)) continue;
      const text = await this.ask(editor, { sessionId, path: resolve(cwd, place.shown) }, turn);
      const bytes = readWhole(place) ?? Buffer.alloc(0);
      if (isBinary(bytes)) return undefined;
      const onDisk = decodeText(bytes);
      const isUtf8 = !onDisk.includes("\ufffd");
      const versions = [...new Set([versionOfText(onDisk, isUtf8), ...(saved.get(place.real) ?? [])])];
      saved.set(place.real, versions.slice(0, VERSIONS_KEPT));
      if (text === NO_ANSWER) isUnknown = true;
      else if (text !== undefined && !versions.includes(versionOfText(text, isUtf8))) return text;
    }
    if (isUnknown) throw new SilentEditor(place);
    return undefined;
  }

  /** A late answer's text is dropped, since the buffer may have moved on. */
  private async ask(
    editor: Editor,
    request: BufferCallback,
    turn: AbortSignal,
  ): Promise<string | undefined | typeof NO_ANSWER> {
    const listening = AbortSignal.timeout(LISTEN_MS);
    const patience = this.silent.has(editor) ? GLANCE_MS : PATIENCE_MS;
    const answered = new AbortController();
    const answer = editor.readBuffer(request, listening).finally(() => {
      if (!listening.aborted) this.silent.delete(editor);
    });
    const missed = sleep(patience, undefined, { signal: AbortSignal.any([turn, answered.signal]) }).then(
      (): typeof NO_ANSWER => NO_ANSWER,
      (): typeof NO_ANSWER => NO_ANSWER,
    );
    const text = await Promise.race([answer, missed]).finally(() => answered.abort());
    turn.throwIfAborted();
    if (text === NO_ANSWER) this.silent.add(editor);
    return text;
  }
}

/** Leaves out what editors change on loading: the mark, line ends, and the letters of an encoding that we cannot read. */
function versionOfText(text: string, isUtf8: boolean): string {
  const plain = text.replaceAll("\r\n", "\n").replace(/^\ufeff|\n$/g, "");
  return hash("sha256", isUtf8 ? plain : plain.replace(/\P{ASCII}/gu, ""));
}
