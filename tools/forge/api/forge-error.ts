import { ToolError } from "../../tool.ts";

/**
 * `unsure`: no answer, or a server's fault, so a write may or may not have happened. `refused`: the forge understood and
 * said no. `unsupported`: this kind or version of forge cannot do that.
 */
export type Failure = "token" | "forbidden" | "notFound" | "rateLimit" | "unsure" | "refused" | "unsupported";

export class ForgeError extends ToolError {
  constructor(
    readonly failure: Failure,
    message: string,
    readonly facts: { status?: number; retryAt?: number } = {},
  ) {
    super(message);
  }
}

/** The client libraries wrap what the transport throws. */
export function forgeErrorIn(error: unknown): ForgeError | undefined {
  if (error instanceof ForgeError) return error;
  return error instanceof Error ? forgeErrorIn(error.cause) : undefined;
}

/** For a `catch`: these failures mean that there is nothing. */
export function nothingIf(...failures: Failure[]): (error: unknown) => undefined {
  return (error) => {
    const failure = forgeErrorIn(error)?.failure;
    if (!failure || !failures.includes(failure)) throw error;
  };
}
