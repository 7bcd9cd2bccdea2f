import type { ElicitRequestURLParams, RequestOptions } from "@modelcontextprotocol/client";
import { messageOf } from "../../../protocol/errors.ts";
import { head, singleQuoted } from "../../../protocol/text.ts";
import type { AskUser } from "../../../tools/mcp/access.ts";
import { ToolError } from "../../../tools/tool.ts";
import type { Link } from "./link.ts";
import type { McpLinks } from "./links.ts";
import type { OpenCall } from "./questions.ts";
import type { Target } from "./target.ts";
import { SignInNeeded } from "./tokens.ts";

const PING_MS = 3000;
/** The SDK's timer cannot stand still while a person is asked, so it is set beyond reach. */
const NEVER_MS = 2 ** 31 - 1;
const PAGES_TO_VISIT = -32042;
const NOBODY = "The server asked the user something. That was declined, since nobody is attached who could answer.";

export interface Errand {
  name: string;
  target: Target;
  cancel: AbortSignal;
  sessionId?: string;
  /** What a failure must not show. */
  secrets(): string[];
  /** Present for a request that may have an effect, and may ask the user something. */
  call?: { ask?: AskUser; note(text: string): void };
}

export type Request<Result> = (link: Link, options: RequestOptions) => Promise<Result>;

/** Makes one request within the entry's time, which does not count a wait for the user. Throws a `ToolError`. */
export async function send<Result>(links: McpLinks, errand: Errand, request: Request<Result>): Promise<Result> {
  const { name, target, cancel, call } = errand;
  const stopper = new AbortController();
  const over = new AbortController();
  const { signal } = stopper;
  const onCancel = (): void => stopper.abort(new Error("the call was cancelled"));
  const late = new Error(`it gave no answer in ${target.timeoutSeconds} s (its timeoutSeconds)`);
  let deadline = 0;
  let timer: NodeJS.Timeout | undefined;
  const startClock = (): void => {
    deadline = Date.now() + target.timeoutSeconds * 1000;
    if (!over.signal.aborted) timer = setTimeout(() => stopper.abort(late), target.timeoutSeconds * 1000);
  };
  const open: OpenCall = {
    owner: errand.sessionId,
    note: (text) => call?.note(text),
    async elicit(params, withdrawn) {
      clearTimeout(timer);
      try {
        const { fillIn } = await import("./form.ts");
        return await fillIn(name, params, async (text, choices) => {
          const answer = await call?.ask?.(name, { text, choices }, AbortSignal.any([withdrawn, over.signal]));
          if (!answer) open.note(NOBODY);
          return answer?.text;
        });
      } finally {
        startClock();
      }
    },
  };
  // A server that is still starting may be awaited by others, so only this caller's wait ends.
  const stopped = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  startClock();
  cancel.addEventListener("abort", onCancel);
  if (cancel.aborted) onCancel();
  let sentOn: Link | undefined;
  try {
    const answered = links.use(target, signal, async (link) => {
      signal.throwIfAborted();
      sentOn = link;
      const work = (): Promise<Result> => request(link, { signal, timeout: NEVER_MS });
      return call ? link.questions.during(open, work) : work();
    });
    return await Promise.race([stopped, answered]);
  } catch (error) {
    // A server that does one thing at a time may finish a cancelled call first, so it keeps the time that the call had.
    const checked = signal.aborted && sentOn?.endIfStuck(Math.max(0, deadline - Date.now()) + PING_MS);
    if (error === late) await checked;
    const { status, code, data } = Object(error);
    if (error instanceof SignInNeeded) throw new ToolError(signInAdvice(name, error.message));
    if (code === PAGES_TO_VISIT && Array.isArray(data?.elicitations))
      await visit(name, data.elicitations, open, signal);
    const fault = error === late && sentOn?.fault();
    const message = `${status ? `HTTP ${status}. ` : ""}${messageOf(error)}${fault ? `; ${fault}` : ""}`;
    const outcome = sentOn ? "\nCheck what the call did before repeating it." : "\nThe call was not sent.";
    throw new ToolError(
      `The MCP server ${name} failed: ${head(without(errand.secrets(), message), 2000)}${call ? outcome : ""}`,
    );
  } finally {
    over.abort();
    clearTimeout(timer);
    cancel.removeEventListener("abort", onCancel);
  }
}

export function without(secrets: string[], text: string): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, "…"), text);
}

function signInAdvice(name: string, why: string): string {
  const word = name.includes(" ") ? singleQuoted(name) : name;
  return `The MCP server ${name} needs a sign-in: ${why}. The user can run: hearth mcp login ${word}`;
}

/** The server refused the call until the user has been to some pages. Whether to call again is left to the caller. */
async function visit(
  name: string,
  pages: ElicitRequestURLParams[],
  open: OpenCall,
  signal: AbortSignal,
): Promise<never> {
  const refused = `The MCP server ${name} did not run the call: the user must first open a page of its choice.`;
  for (const page of pages) {
    const answer = await open.elicit({ ...page, mode: "url" }, signal).catch(() => undefined);
    if (answer?.action !== "accept") throw new ToolError(`${refused} That was declined, or nobody could be asked.`);
  }
  throw new ToolError(`${refused} The user has now done so. Make the call again.`);
}
