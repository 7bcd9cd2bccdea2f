// The folders of a turn's `addDirs`.

import { statSync } from "node:fs";
import { HearthError } from "../../protocol/errors.ts";
import { MOST_ADDED_FOLDERS, type TurnSettings } from "../../protocol/settings/settings.ts";
import { contains, Folder } from "../../tools/folder.ts";
import { type Briefing, briefing } from "../agent/prompt/briefing.ts";
import { projectFolders } from "../config/files/project.ts";
import type { Store } from "../store/store.ts";

/** The folders that `session/update` last gave the session. */
export function sessionFolders({ events }: Store, sessionId: string): string[] | undefined {
  return events.ofType(sessionId, "session.updated").findLast(({ addDirs }) => addDirs)?.addDirs;
}

export function withSessionFolders(store: Store, sessionId: string, own?: TurnSettings): TurnSettings | undefined {
  const lasting = sessionFolders(store, sessionId) ?? [];
  if (lasting.length === 0) return own;
  const addDirs = [...new Set([...lasting, ...(own?.addDirs ?? [])])];
  if (addDirs.length > MOST_ADDED_FOLDERS)
    throw new HearthError("LimitExceeded", `With the session's own, that is over ${MOST_ADDED_FOLDERS} added folders.`);
  return { ...own, addDirs };
}

/** Throws if one of the folders is not there, so that the turn ends before any request. */
export function addedFoldersBriefing(folders: string[] = []): Briefing {
  const missing = folders.find((folder) => !statSync(folder, { throwIfNoEntry: false })?.isDirectory());
  if (missing)
    throw new HearthError(
      "InvalidParams",
      `${missing} is no folder. Create it, or leave out its --add-dir. In the terminal, /add-dir off drops it.`,
    );
  const list = folders.map((folder) => `\n- ${folder}`).join("");
  return briefing("added folders", list && `You may work in these as you do in the working folder:${list}`);
}

/** Where to look for what a command changed: the working folder, and one added folder of each other repository. */
export function capturedFolders(folder: Folder): Folder[] {
  const repositoryOf = (path: string): string => projectFolders(path).at(-1) ?? path;
  const overlap = (a: string, b: string): boolean => contains(a, b) || contains(b, a);
  const captured = [folder];
  for (const added of folder.added) {
    if (!captured.some(({ root }) => overlap(repositoryOf(root), repositoryOf(added))))
      captured.push(new Folder(added, folder.userHome, folder.refusal));
  }
  return captured;
}
