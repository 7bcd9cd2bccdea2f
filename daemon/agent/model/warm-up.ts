import { loadSyntaxOf } from "../../../tools/checks/syntax.ts";
import { getReadyToRun } from "../../../tools/programs/run-command.ts";
import { ripgrepPath } from "../../../tools/search/ripgrep.ts";
import { parse } from "../../../tools/syntax/parser.ts";
import { realName } from "../tools/aliases.ts";

/** A reply that ends this soon after it names a tool gains nothing from a head start. */
const GRACE_MS = 5;
const FIRST_PATH = /^\{\s*"(?:file_)?path"\s*:\s*"([^"\\]+)"/;
const LONGEST_HEAD = 500;

/**
 * Loads what a call will need while the model is still writing it: a library, a grammar, the list of files for undo.
 * These only fill caches, so a call that is refused or never comes has had no effect, and a failure is left to the call.
 */
export class WarmUp {
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private call = { name: "", head: "" };

  constructor(private readonly warmCapture: () => Promise<void>) {}

  /** Takes a piece of a call's input. */
  feed(name: string, piece: string): void {
    if (name !== this.call.name) this.call = { name, head: "" };
    const tool = realName(name);
    if (tool === "bash" || tool === "shell")
      this.soon("command", () => Promise.all([parse("commandTraces", "true"), getReadyToRun(), this.warmCapture()]));
    if (tool === "grep" || tool === "glob") this.soon("search", ripgrepPath);
    if ((tool !== "edit_file" && tool !== "write_file") || this.call.head.length >= LONGEST_HEAD) return;
    this.call.head += piece;
    const [, path] = FIRST_PATH.exec(this.call.head) ?? [];
    if (path) this.soon(`syntax of ${path}`, () => loadSyntaxOf(path));
  }

  /** For when the reply is over. */
  stop(): void {
    for (const timer of this.timers.values()) clearTimeout(timer);
    this.timers.clear();
    this.call = { name: "", head: "" };
  }

  private soon(what: string, load: () => Promise<unknown>): void {
    if (!this.timers.has(what))
      this.timers.set(
        what,
        setTimeout(() => load().catch(() => {}), GRACE_MS),
      );
  }
}
