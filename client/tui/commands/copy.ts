import { spawnSync } from "node:child_process";
import { textOf } from "../../sdk/index.ts";
import type { SlashCommand } from "./command.ts";

export const copy: SlashCommand<"view" | "feed"> = {
  about: "Copy the last reply",
  run({ view, feed }) {
    const entries = view.history?.entries ?? [];
    const text = entries.flatMap((entry) => (entry.type === "assistant.message" && textOf(entry).trim()) || []).at(-1);
    if (!text) throw new Error("There is no reply to copy yet.");
    if (clipboardPrograms().some((program) => pipeTo(program, text))) return feed.note("Copied the last reply.");
    process.stdout.write(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
    feed.note("Sent the last reply to the terminal's clipboard (OSC 52). Not every terminal takes it.");
  },
};

/** Over SSH the system's clipboard is that of the wrong machine. */
function clipboardPrograms(): string[][] {
  const { SSH_CONNECTION, WAYLAND_DISPLAY, DISPLAY } = process.env;
  if (SSH_CONNECTION) return [];
  if (process.platform === "darwin") return [["pbcopy"]];
  if (process.platform === "win32") {
    return [
      [
        "powershell",
        "-NoProfile",
        "-Command",
        "[Console]::InputEncoding = [Text.Encoding]::UTF8; Set-Clipboard ([Console]::In.ReadToEnd())",
      ],
    ];
  }
  const x11 = [
    ["xclip", "-selection", "clipboard"],
    ["xsel", "--clipboard", "--input"],
  ];
  return [...(WAYLAND_DISPLAY ? [["wl-copy"]] : []), ...(DISPLAY ? x11 : [])];
}

function pipeTo([program = "", ...args]: string[], input: string): boolean {
  return spawnSync(program, args, { input, stdio: ["pipe", "ignore", "ignore"], timeout: 3000 }).status === 0;
}
