// The workspace's root folders. The daemon knows files by their real paths, and the editor as they were opened.
import { realpathSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import * as vscode from "vscode";
import type { Root } from "../wire/messages.ts";

export function roots(): (Root & { uri: vscode.Uri })[] {
  const folders = vscode.workspace.workspaceFolders ?? [];
  return folders.flatMap(({ name, uri }) => (uri.scheme === "file" ? { name, uri, path: realPath(uri.fsPath) } : []));
}

/** The innermost root that holds a real path. */
export function rootOf(path: string): ReturnType<typeof roots>[number] | undefined {
  const holding = roots().filter((root) => isWithin(root.path, path));
  return holding.sort((a, b) => b.path.length - a.path.length)[0];
}

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

/** Goes through the root as the editor has it, so that a linked folder's file does not open twice. */
export async function openFile({ cwd, path, line }: { cwd: string; path: string; line?: number }): Promise<void> {
  const full = resolve(cwd, path);
  const root = rootOf(full);
  const uri = vscode.Uri.file(root ? join(root.uri.fsPath, relative(root.path, full)) : full);
  const { type } = await vscode.workspace.fs.stat(uri).then(undefined, () => {
    throw new Error(`There is no file ${full}.`);
  });
  const at = new vscode.Position(Math.max(0, (line ?? 1) - 1), 0);
  if (type & vscode.FileType.Directory) await vscode.commands.executeCommand("revealInExplorer", uri);
  else await vscode.commands.executeCommand("vscode.open", uri, line ? { selection: new vscode.Range(at, at) } : {});
}
