import { isAbsolute } from "node:path";
import { forEachInStretches } from "../../../tools/pace.ts";
import { lookInto } from "./disk.ts";
import type { Repository } from "./repository.ts";

const MOST_FILES = 250_000;

/** What git says that a repository holds, and all that the answer depends on. While none of that changes, it stands. */
export interface Listing {
  /** When git was asked. */
  at: number;
  /** Whose settings git went by. */
  user: string;
  /** From the root, but for the settings. The kinds come in the order of the fields below. */
  paths: string[];
  /** The place in `paths` of each file that is not ignored. */
  files: Map<string, number>;
  /** By place, the id of a file's blob if the index has one. */
  blobs: (string | undefined)[];
  ignored: Set<string>;
  /** The digest of each folder in which git looks for files. */
  folders: Map<string, string | undefined>;
  /** The index, and the files besides `.gitignore` that say what is ignored. */
  settings: string[];
}

/** Git is asked which files hold its settings only if `knownSettings` is absent. */
export async function list(repository: Repository, knownSettings?: string[]): Promise<Listing> {
  const at = Date.now();
  const [{ paths: listed, blobs }, ignoredPaths, settings] = await Promise.all([
    repository.files(),
    repository.ignored(),
    knownSettings ?? repository.settings(),
  ]);
  if (listed.length + ignoredPaths.length > MOST_FILES) throw new Error("the repository has over 250,000 files");
  const files = new Map<string, number>();
  await forEachInStretches(listed, (path) => files.set(path, files.size));
  const folders = await foldersOf(repository.root, files, ignoredPaths);
  const paths = listed.concat(ignoredPaths, [...folders.keys()], settings);
  return { at, user: repository.user, paths, files, blobs, ignored: new Set(ignoredPaths), folders, settings };
}

export function kindAt({ files, ignored, folders }: Listing, place: number): "file" | "ignored" | "folder" | "setting" {
  if (place < files.size) return "file";
  if (place < files.size + ignored.size) return "ignored";
  return place < files.size + ignored.size + folders.size ? "folder" : "setting";
}

/** `join` would tidy each path, which is slow and changes nothing here. */
export function realOf(root: string, path: string): string {
  return isAbsolute(path) ? path : `${root}/${path}`;
}

/** Git names no empty folder, so they are found by a walk. Each ends in a slash, but for the root, which is "". */
async function foldersOf(root: string, files: Listing["files"], ignored: string[]): Promise<Listing["folders"]> {
  // Git also calls a folder ignored that only holds ignored files, but then names those too.
  const closed = new Set(ignored);
  await forEachInStretches(ignored, (path) => closed.delete(path.slice(0, path.lastIndexOf("/", path.length - 2) + 1)));
  const isSubmodule = (path: string): boolean => files.has(path) || files.has(path.slice(0, -1));
  const folders: Listing["folders"] = new Map([["", undefined]]);
  await forEachInStretches(folders.keys(), (folder) => {
    const found = lookInto(realOf(root, folder));
    folders.set(folder, found.digest);
    for (const name of found.folders) {
      const path = folder + name;
      if (name !== ".git/" && !closed.has(path) && !isSubmodule(path)) folders.set(path, undefined);
    }
  });
  return folders;
}
