import { tail } from "../../../protocol/text.ts";
import { CLIENT_NAME } from "../../args/connection.ts";
import { KEPT_OUTPUT } from "../../core/view/reducer.ts";
import { connect, type ToolResult } from "../../sdk/index.ts";
import { outputLines, waitLine } from "./activity.ts";

const AN_HOUR_MS = 3_600_000;

/** The user's own `!command`. It has a connection to itself, since closing that is what ends the command. */
export class OwnCommand {
  /** The end of what it has printed so far. */
  output = "";
  private readonly since = Date.now();
  private readonly stopper = new AbortController();

  constructor(private readonly command: string) {}

  /** Resolves to nothing if it was stopped. */
  async run(cwd: string): Promise<ToolResult | undefined> {
    const { signal } = this.stopper;
    const onOutput = (text: string): void => {
      this.output = tail(this.output + text, KEPT_OUTPUT);
    };
    const hearth = await connect({ name: CLIENT_NAME, reconnect: false, onOutput });
    signal.addEventListener("abort", () => hearth.close());
    try {
      signal.throwIfAborted();
      const calls = [{ tool: "bash", input: { command: this.command, timeout_ms: AN_HOUR_MS } }];
      return (await hearth.call("tools/run", { cwd, calls, live: true })).results[0];
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    } finally {
      hearth.close();
    }
  }

  stop(): void {
    this.stopper.abort();
  }

  lines(width: number): string[] {
    return [waitLine(`$ ${this.command}`, this.since, width), ...outputLines(this.output)];
  }
}

/** Only a typed ! makes a command. Other text, such as Markdown that starts with ![, gets a backslash before it. */
export function asPrompt(text: string): string {
  return text.replace(/^(\s*)!/, "$1\\!");
}
