import { mkdtemp, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { diffArrays } from "diff";
import { oneLine } from "../../../protocol/text.ts";
import { LARGEST_WHOLE_FILE } from "../../../tools/changes/overlay.ts";
import type { CommandHost } from "../../../tools/programs/host.ts";
import { runCommand } from "../../../tools/programs/run-command.ts";
import { decodeLossless, encodeLossless } from "../../../tools/text/lossless-text.ts";
import { SourceText, splitLines, withoutLineEnd } from "../../../tools/text/spans.ts";
import { ToolError } from "../../../tools/tool.ts";
import { openCell } from "./cell.ts";

const SECONDS = 10;
const MOST_COMPARED_EDITS = 2000;
const FLAGS = ["-u", "NONE", "-i", "NONE", "-n", "-N", "-b", "-es", "--cmd", "set encoding=utf-8"];

/** A key that fails drops the keys after it with no error, so the last ones note that they were reached. */
const DRIVER = String.raw`
set shell= nomodeline nowritebackup noautoindent nojoinspaces nosmarttab startofline hidden
try
  call cursor(1, 1)
  source /ex
  let s:keys = join(readfile('/keys', 'b'), "\r")
  if s:keys != ''
    let s:keys = substitute(s:keys, '<[[:alnum:]-]\+>', '\=eval(''"\'' . submatch(0) . ''"'')', 'g')
    execute 'normal! ' . s:keys . "\<C-\>\<C-N>:let g:typed = 1\r"
    if !exists('g:typed') | throw 'One of the keys failed, such as a motion with nowhere to go.' | endif
  endif
  if bufnr('%') != 1 | throw 'No other file is in reach.' | endif
  if v:shell_error | throw 'There is no shell.' | endif
  write! /text
catch
  call writefile([v:exception], '/fault')
  cquit
endtry
qall!
`;

/** A file's bytes after the commands. Vim sees UTF-8 lines that end in LF, and what it leaves alone keeps its bytes. */
export async function editInVim(
  bytes: Buffer,
  commands: { ex: string; keys: string },
  host: CommandHost,
): Promise<Buffer> {
  const cell = await openCell(host);
  const source = new SourceText(bytes);
  const lines = splitLines(source.text);
  const text = encodeLossless(lines.map((line) => `${withoutLineEnd(line)}\n`).join(""), "utf-8");
  const files = {
    text,
    ex: `${commands.ex.replaceAll("\r\n", "\n")}\n`,
    keys: commands.keys,
    driver: DRIVER,
    fault: "",
  };
  const scratch = await mkdtemp(join(tmpdir(), "hearth-vim-"));
  const read = async (name: string): Promise<Buffer> => {
    if ((await stat(join(scratch, name))).size > LARGEST_WHOLE_FILE) throw new ToolError("Vim's result is too large.");
    return readFile(join(scratch, name));
  };
  try {
    for (const [name, content] of Object.entries(files)) await writeFile(join(scratch, name), content);
    const args = [...(cell.isNeovim ? [] : ["-Z"]), ...FLAGS, "-S", "/driver", "/text"];
    const { ending, stderr } = await runCommand(
      { ...cell.command(scratch, Object.keys(files), args), timeoutMs: SECONDS * 1000, capacity: 1000 },
      { ...host, env: {}, sandbox: undefined },
    );
    if (ending.kind === "timeout")
      throw new ToolError(`Vim was stopped after ${SECONDS} seconds. Nothing was changed.`);
    if (ending.kind !== "exited" || ending.code !== 0) {
      const fault = (await read("fault")).toString("utf8", 0, 1000).replace(/^Vim(\(.+?\))?:/, "");
      throw new ToolError(
        `Vim failed, so nothing was changed: ${oneLine(fault || stderr.text(), 300) || "it ended early."}`,
      );
    }
    return source.withText([withEndsOf(lines, splitLines(decodeLossless(await read("text"), "utf-8")))]);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** The edited lines with the line ends of the old ones. A new line ends as the one before it does. */
function withEndsOf(old: string[], edited: string[]): string {
  const lines = edited.map((line) => line.replace(/\n$/, ""));
  const ends = old.map((line) => /\r?\n$/.exec(line)?.[0]);
  let end = ends[0] ?? "\n";
  const parts = ends.every((each) => !each || each === end)
    ? [{ value: lines, added: true, removed: false }]
    : diffArrays(old.map(withoutLineEnd), lines, { maxEditLength: MOST_COMPARED_EDITS });
  if (!parts) throw new ToolError("The file mixes CRLF and LF, and too many lines changed to keep each one's end.");
  const result: string[] = [];
  let at = 0;
  for (const { value, added, removed } of parts) {
    for (const line of value) {
      if (!added) end = ends[at++] ?? end;
      if (!removed) result.push(line, end);
    }
  }
  if (old.length > 0 && !ends.at(-1)) result.pop();
  return result.join("");
}
