import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Lets the user change text in `$VISUAL` or `$EDITOR`. The terminal must be free for it. */
export function editExternally(text: string): string {
  const folder = mkdtempSync(join(tmpdir(), "hearth-"));
  const file = join(folder, "prompt.md");
  try {
    writeFileSync(file, text);
    editFile(file, ", so the input is as it was");
    return new TextDecoder().decode(readFileSync(file)).trimEnd();
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** `consequence` goes into the error of an editor that fails. */
export function editFile(file: string, consequence = ""): void {
  const isWindows = process.platform === "win32";
  const editor = process.env.VISUAL || process.env.EDITOR || (isWindows ? "notepad" : "vi");
  // The variable may hold arguments, so a shell reads it. The path goes by another variable, and stays text.
  const command = `${editor} "${isWindows ? "%HEARTH_PROMPT_FILE%" : "$HEARTH_PROMPT_FILE"}"`;
  const { status } = spawnSync(command, {
    shell: true,
    stdio: "inherit",
    env: { ...process.env, HEARTH_PROMPT_FILE: file },
  });
  if (status !== 0) throw new Error(`${editor} ended with code ${status}${consequence}. Check $EDITOR.`);
}
