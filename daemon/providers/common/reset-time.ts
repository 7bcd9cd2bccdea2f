// When a limit ends, for a server that says so in a way of its own and not with `retry-after`.
import * as z from "zod";
import { retryAfterMs } from "./http-failure.ts";
import { type FailureKind, ModelError } from "./provider.ts";

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
/** A quota that is still refused just after its reset is asked again, since clocks differ. */
const LATE_RESET_MS = 10 * 60_000;
const LATE_RETRY_MS = 30_000;
const RESET_HEADER = /^(anthropic-ratelimit-(requests|(input-|output-)?tokens)-reset|x-ratelimit-reset(-.+)?)$/;
/** Anthropic gives the end of a spending limit only in words. */
const REGAIN_WORDING = /regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC/;

const Body = z.object({
  /** OpenAI's, in seconds. */
  resets_at: z.number().optional().catch(undefined),
  resets_in_seconds: z.number().optional().catch(undefined),
  /** Gemini's `google.rpc.RetryInfo` is one of these. */
  details: z.array(z.object({ retryDelay: z.string().optional() })).catch([]),
  /** OpenRouter repeats its headers here. */
  metadata: z
    .object({ headers: z.record(z.string(), z.coerce.string()) })
    .optional()
    .catch(undefined),
});

interface Refusal {
  status: number | string | undefined;
  headers: Headers | undefined;
  /** The error object of the response. */
  body?: unknown;
}

/** The error for a refused request, with the wait that the server names. */
export function refusalError(kind: FailureKind, message: string, { status, headers, body }: Refusal): ModelError {
  const asked = retryAfterMs(headers);
  const [, day, time] = REGAIN_WORDING.exec(message) ?? [];
  if (day) return new ModelError("quota", message, asked ?? waitForQuota(Date.parse(`${day}T${time}Z`)));
  const isRateLimit = kind === "transient" && Number(status) === 429;
  if (asked !== undefined || (!isRateLimit && kind !== "quota")) return new ModelError(kind, message, asked);

  const said = Body.safeParse(body).data;
  // The headers come with every response, and say nothing of when an account has money again.
  const windows = isRateLimit ? [...(headers ?? []), ...Object.entries(said?.metadata?.headers ?? {})] : [];
  const waitMs = [
    said?.resets_at && waitForQuota(said.resets_at * 1000),
    said?.resets_in_seconds && said.resets_in_seconds * 1000,
    ...(said?.details ?? []).map(({ retryDelay = "" }) => waitOf(retryDelay)),
    waitForWindows(new Map(windows.map(([name, value]) => [name.toLowerCase(), value]))),
  ].find((ms) => ms !== undefined && ms > 0);
  const reset = new Date(Date.now() + (waitMs ?? Number.NaN));
  if (Number.isNaN(reset.getTime())) return new ModelError(kind, message);
  const when = reset.toISOString().slice(0, 19).replace("T", " ");
  return new ModelError(kind, `${message} (The limit resets at ${when} UTC.)`, waitMs);
}

function waitForQuota(resetAt: number): number | undefined {
  const ms = resetAt - Date.now();
  if (ms > 0) return ms;
  return ms > -LATE_RESET_MS ? LATE_RETRY_MS : undefined;
}

/** The windows that are used up decide. If none is, the request needed more tokens than were left. */
function waitForWindows(headers: Map<string, string>): number {
  const resets = [...headers].filter(([name]) => RESET_HEADER.test(name));
  const remaining = (name: string): string | undefined => headers.get(name.replace("reset", "remaining"));
  const spent = resets.filter(([name]) => remaining(name) === "0");
  const deciding =
    spent.length > 0 ? spent : resets.filter(([name]) => name.includes("tokens") || remaining(name) === undefined);
  return Math.max(0, ...deciding.map(([, value]) => waitOf(value) || 0));
}

/** Takes a duration such as `6m0s`, a date, seconds to wait, or seconds or milliseconds since 1970. */
function waitOf(value: string): number {
  if (/^([\d.]+(ms|[smhd]))+$/.test(value)) {
    const parts = [...value.matchAll(/([\d.]+)(ms|[smhd])/g)];
    return parts.reduce((ms, [, count, unit = ""]) => ms + Number(count) * (UNIT_MS[unit] ?? 0), 0);
  }
  const number = Number(value);
  if (Number.isNaN(number)) return Date.parse(value) - Date.now();
  if (number < 1e9) return number * 1000;
  return (number < 1e12 ? number * 1000 : number) - Date.now();
}
