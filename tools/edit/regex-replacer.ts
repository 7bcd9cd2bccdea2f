import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { messageOf } from "../../protocol/errors.ts";
import { wellFormed } from "../text/lossless-text.ts";
import type { Replacement, SourceText } from "../text/spans.ts";
import { ToolError } from "../tool.ts";

const LEAST_TIMEOUT_MS = 2000;
const CHARACTERS_PER_MS = 1000;
const HEAP_MB = 256;

export interface RegexJob {
  regex: RegExp;
  template: (string | { group: number | string })[];
  /** The search of a file stops once it has more matches than this. */
  most: number;
}

/** Runs a caller's regular expression on a thread of its own, where endless backtracking holds up nobody else. */
export class RegexReplacer {
  private constructor(
    private readonly worker: Worker,
    private readonly signal: AbortSignal,
  ) {}

  static async start(pattern: string, replacement: string, most: number, signal: AbortSignal): Promise<RegexReplacer> {
    const regex = compile(pattern);
    const workerData: RegexJob = { regex, template: parseTemplate(replacement, regex), most };
    const resourceLimits = { maxOldGenerationSizeMb: HEAP_MB };
    const worker = new Worker(join(import.meta.dirname, "regex-worker.cjs"), { workerData, resourceLimits });
    await once(worker, "message");
    return new RegexReplacer(worker, signal);
  }

  async find(source: SourceText, name: string): Promise<Replacement[]> {
    const tooLate = new AbortController();
    const timer = setTimeout(() => tooLate.abort(), Math.max(LEAST_TIMEOUT_MS, source.text.length / CHARACTERS_PER_MS));
    try {
      this.worker.postMessage(source.folded());
      const [found] = await once(this.worker, "message", { signal: AbortSignal.any([this.signal, tooLate.signal]) });
      return source.unfold<Replacement>(found);
    } catch (error) {
      this.signal.throwIfAborted();
      const cause = tooLate.signal.aborted ? "took too long" : `failed (${messageOf(error)})`;
      throw new ToolError(`The regular expression ${cause} on ${name}. Simplify it: avoid nested repeats like (a+)+.`);
    } finally {
      clearTimeout(timer);
    }
  }

  close(): void {
    void this.worker.on("error", () => {}).terminate();
  }
}

function compile(pattern: string): RegExp {
  // Unicode mode never splits a character, but it rejects needless escapes that grep accepts.
  const source = wellFormed(pattern).replace(/\\(.)/gs, (escaped, sign: string) =>
    /[ !"#%&',:;<=>@_`~-]/.test(sign) ? `\\x${sign.charCodeAt(0).toString(16)}` : escaped,
  );
  try {
    return new RegExp(source, "gmu");
  } catch (error) {
    throw new ToolError(`${messageOf(error)}. The syntax is JavaScript's; for plain text, leave regex off.`);
  }
}

function parseTemplate(replacement: string, regex: RegExp): RegexJob["template"] {
  // The empty first branch matches at once, so this lists the groups without running the pattern.
  const groups = new RegExp(`|${regex.source}`, "u").exec("");
  return wellFormed(replacement)
    .split(/(\$(?:[$&]|\d+|<\w+>))/)
    .map((piece, index) => {
      if (index % 2 === 0) return piece;
      if (piece === "$$") return "$";
      const group = piece === "$&" ? 0 : piece[1] === "<" ? piece.slice(2, -1) : Number(piece.slice(1));
      if (typeof group === "number" ? group < (groups?.length ?? 0) : group in (groups?.groups ?? {})) return { group };
      throw new ToolError(`The pattern has no group for ${piece}. For a dollar sign, write $$.`);
    });
}
