import type { Env } from "../../../../protocol/environment.ts";
import { messageOf } from "../../../../protocol/errors.ts";
import { hideSecrets } from "./hide-secrets.ts";

const LONGEST_REASON = 600;

export interface Expiring {
  expiresAt?: number;
}

export type Answer<Found> = { found: Found } | { reason: string };

/** Makes this process answer the daemon's one question, and end when the daemon hangs up or dies. */
export function answerWith<Input, Found>(find: (input: Input, env: Env) => Promise<Found>): void {
  // biome-ignore lint/style/noProcessEnv: this process was started with the client's environment
  const env = process.env;
  let isAnswered = false;
  process.on("disconnect", () => {
    // The process leads a group, which holds any sign-in program that is still waiting.
    if (!isAnswered && process.platform !== "win32") process.kill(-process.pid, "SIGKILL");
    process.exit();
  });
  process.once("message", async (input: Input) => {
    const answer: Answer<Found> = await find(input, env).then(
      (found) => ({ found }),
      (error: unknown) => ({ reason: reasonOf(error, env) }),
    );
    isAnswered = true;
    process.send?.(answer);
  });
}

function reasonOf(error: unknown, env: Env): string {
  // The parser's own message quotes the file.
  if (error instanceof SyntaxError) return "A credential file is not valid JSON";
  const secrets = Object.entries(env).flatMap(([name, value]) =>
    /(SECRET|PASSWORD|TOKEN|KEY)$/.test(name) ? value : [],
  );
  return hideSecrets(messageOf(error), secrets)
    .replace(/\s+/g, " ")
    .slice(0, LONGEST_REASON)
    .replace(/[. ]+$/, "");
}
