// What all writing ops share: the question with the full text, and sending at most once.
import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../../protocol/errors.ts";
import { type Plan, ToolError, type ToolOutput } from "../../tool.ts";
import { ForgeError } from "../api/forge-error.ts";
import { withoutQuickActions } from "../gitlab/quick-actions.ts";
import type { Repository } from "../repository/repository.ts";

/** A forge that has timed out may still be at work. */
const LOOKS_AFTER_MS = [0, 1000, 3000];

interface Act {
  summary: string;
  /** What a person must see. An approval holds for exactly these lines. */
  lines: string[];
  /** The text that it publishes, if the forge could take part of that for a command. */
  body?: string;
  consent?: NonNullable<Plan["askAs"]>["consent"];
  execute(): Promise<ToolOutput>;
}

/** `tool` is the name that rules know the act by. */
export function planOf(tool: string, { account }: Repository, { summary, lines, body, consent, execute }: Act): Plan {
  if (!account.token) throw new ToolError(`Hearth has no token for ${account.host}: ${account.howToSignIn}.`);
  if (body && account.kind === "gitlab") withoutQuickActions(body);
  // Indented, since a question shows this as a diff, where a list's dashes would read as removals.
  const text = lines.join("\n").replace(/^/gm, " ");
  return { summary, preview: { text, digest: hash("sha256", text) }, askAs: { tool, summary, consent }, execute };
}

export interface Once<Found> {
  /** Finds the thing on the forge, if it is there. */
  look(): Promise<Found | undefined>;
  /** Sends it, and reads it back. */
  send(): Promise<Found>;
}

/** Sends only what is not there yet. After a failure that leaves the outcome open it looks, and never sends again. */
export async function once<Found>(
  { look, send }: Once<Found>,
  signal: AbortSignal,
): Promise<{ found: Found; wasThere: boolean }> {
  const before = await look().catch((error: unknown) => {
    throw new ToolError(`Nothing was sent. ${messageOf(error)}`);
  });
  if (before) return { found: before, wasThere: true };
  try {
    return { found: await send(), wasThere: false };
  } catch (error) {
    const isOpen = error instanceof ForgeError && error.failure === "unsure";
    for (const ms of isOpen ? LOOKS_AFTER_MS : [0]) {
      await sleep(ms, undefined, { signal });
      const found = await look().catch(() => undefined);
      if (found) return { found, wasThere: false };
    }
    if (!isOpen) throw error;
    const wayOn =
      "It is not known whether that arrived. Make the same call again, which looks first; do not send it another way.";
    throw new ToolError(`${error.message} ${wayOn}`);
  }
}

export function isSameText(left: string, right: string): boolean {
  return plainText(left) === plainText(right);
}

/** As it is once a forge has stored it. */
export function plainText(text: string): string {
  return text.replaceAll("\r\n", "\n").trim();
}

/** The receipt of something that was read back. `unlike` names the fields that the forge holds otherwise than they were sent. */
export function receipt(
  text: string,
  outcome: string,
  url: string | undefined,
  unlike: (string | false)[] = [],
): ToolOutput {
  const fields = unlike.filter(Boolean).join(", ");
  const verdict = fields ? `Read back, and these differ from what was sent: ${fields}.` : "Read back from the forge.";
  return {
    ok: !fields,
    text: [text, url, verdict].filter(Boolean).join("\n"),
    outcome,
    details: url ? { links: [{ url }] } : {},
  };
}
