// What the editor can send with a prompt: selected lines, a file, and problems.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import * as vscode from "vscode";
import { codeBlock, oneLine, plural } from "../../../../protocol/text.ts";
import type { Context } from "../wire/messages.ts";
import type { Daemon } from "./daemon.ts";
import { realPath, rootOf } from "./folders.ts";

const MOST_CHARACTERS = 100_000;
const MOST_PROBLEMS = 200;
const LINES_AROUND = 5;
const SEVERITIES = ["error", "warning", "note", "hint"];

/** Each selection, or the cursor's line if there is none. */
export function selectionContext(daemon: Daemon): Promise<Context[]> {
  const { document, selections } = activeEditor();
  return Promise.all(
    selections.map((range) =>
      textContext(daemon, document, range.isEmpty ? document.lineAt(range.start).range : range),
    ),
  );
}

export async function fileContext(daemon: Daemon, uri = activeEditor().document.uri): Promise<Context> {
  return textContext(daemon, await vscode.workspace.openTextDocument(uri));
}

/** The errors and warnings of the Problems list, errors first. */
export function problemsContext(
  files = vscode.languages.getDiagnostics(),
  least = vscode.DiagnosticSeverity.Warning,
): Context {
  const problems = files
    .flatMap(([uri, found]) => (["file", "untitled"].includes(uri.scheme) ? found.map((each) => ({ uri, each })) : []))
    .filter(({ each }) => each.severity <= least)
    .sort((a, b) => a.each.severity - b.each.severity);
  const [first] = problems;
  if (!first) throw new Error("The Problems list has no error or warning.");
  const lines = problems.slice(0, MOST_PROBLEMS).map(({ uri, each: { range, severity, message, source } }) => {
    const path = vscode.workspace.workspaceFolders?.[1] ? uri.fsPath : vscode.workspace.asRelativePath(uri);
    const place = `${path}:${range.start.line + 1}:${range.start.character + 1}`;
    return `${place}: ${SEVERITIES[severity]}: ${oneLine(message, 500)}${source ? ` (${source})` : ""}`;
  });
  if (problems.length > MOST_PROBLEMS) lines.push(`And ${problems.length - MOST_PROBLEMS} more.`);
  return { name: plural(problems.length, "problem"), text: lines.join("\n"), root: rootPath(first.uri) };
}

/** Some problems of one file, and the lines around them. */
export async function fixContext(daemon: Daemon, uri: vscode.Uri, problems: vscode.Diagnostic[]): Promise<Context[]> {
  const document = await vscode.workspace.openTextDocument(uri);
  const { start, end } = problems.map(({ range }) => range).reduce((all, range) => all.union(range));
  const around = new vscode.Range(Math.max(0, start.line - LINES_AROUND), 0, end.line + LINES_AROUND + 1, 0);
  return [
    problemsContext([[uri, problems]], vscode.DiagnosticSeverity.Hint),
    await textContext(daemon, document, document.validateRange(around)),
  ];
}

export const fixAction: vscode.CodeActionProvider = {
  provideCodeActions({ uri }, _range, { diagnostics }) {
    if (diagnostics.length === 0 || !vscode.workspace.isTrusted) return [];
    const title = "Fix with Hearth";
    const command = { command: "hearth.fix", title, arguments: [uri, [...diagnostics]] };
    return [{ title, command, kind: vscode.CodeActionKind.QuickFix, diagnostics: [...diagnostics] }];
  },
};

export function activeEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error("No file is open in a text editor.");
  return editor;
}

async function textContext(daemon: Daemon, document: vscode.TextDocument, range?: vscode.Range): Promise<Context> {
  const { uri, isDirty, languageId } = document;
  const file = uri.scheme === "untitled" ? uri : uri.with({ scheme: "file", query: "", fragment: "" });
  const [root, text] = [rootPath(file), document.getText(range)];
  const lines = range ? `:${linesOf(range)}` : "";
  const name = vscode.workspace.asRelativePath(file) + lines;
  if (text.length > MOST_CHARACTERS)
    throw new Error(`${name} has over ${MOST_CHARACTERS.toLocaleString("en")} characters. Select a part of it.`);
  await requireReadable(daemon, file, root);
  const where = `${vscode.workspace.asRelativePath(file, false)}${lines}${root ? ` in ${root}` : ""}`;
  const heading = `${where}, as the editor has it${isDirty ? ", with unsaved changes" : ""}:`;
  return { name, root, text: `${heading}\n${codeBlock(text.replace(/\r?\n$/, ""), languageId)}` };
}

/** What `denyPaths` keeps from the model's tools, such as a private key, is not handed to it from here either. */
async function requireReadable(daemon: Daemon, file: vscode.Uri, root: string | undefined): Promise<void> {
  if (file.scheme !== "file" || !existsSync(file.fsPath)) return;
  const path = realPath(file.fsPath);
  const calls = [{ tool: "read_file", input: { path, limit: 1 } }];
  const [result] = (await daemon.call("tools/run", { cwd: root ?? dirname(path), calls })).results;
  if (!result?.ok) throw new Error(`${vscode.workspace.asRelativePath(file)} cannot be attached. ${result?.text}`);
}

/** A selection that ends at the start of a line does not hold that line. */
function linesOf({ start, end }: vscode.Range): string {
  const last = end.character === 0 && end.line > start.line ? end.line : end.line + 1;
  return last === start.line + 1 ? `${last}` : `${start.line + 1}-${last}`;
}

function rootPath(uri: vscode.Uri): string | undefined {
  return uri.scheme === "file" ? rootOf(realPath(uri.fsPath))?.path : undefined;
}
