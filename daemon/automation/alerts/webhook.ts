import { setTimeout as sleep } from "node:timers/promises";
import type { Env } from "../../../protocol/environment.ts";
import { systemCode } from "../../../protocol/errors.ts";
import { escapeMarkup } from "../../../protocol/text.ts";
import { fetchFor } from "../../providers/common/http.ts";
import { kindOfStatus, retryAfterMs } from "../../providers/common/http-failure.ts";
import type { Alert } from "./alert.ts";

const TIMEOUT_SECONDS = 10;
const RETRY_DELAYS_MS = [500, 3000, 15_000];
const LONGEST_DELAY_MS = 60_000;
const DISCORD_SUPPRESS_EMBEDS = 4;

const HEADERS = {
  "content-type": "application/json",
  "user-agent": "Hearth",
  // With these, ntfy shows two fields of the body in place of the whole JSON.
  "x-template": "yes",
  "x-title": "{{.title}}",
  "x-message": "{{.message}}",
};

interface Failure {
  /** Holds nothing of the URL or the response, which may repeat the URL. */
  why: string;
  mayPass: boolean;
  waitMs?: number;
}

export async function postToWebhook(alert: Alert, url: string, env: Env, signal: AbortSignal): Promise<void> {
  const body = JSON.stringify(bodyOf(alert));
  for (let retries = 0; ; retries++) {
    const failure = await post(url, body, env, signal);
    if (!failure) return;
    const delayMs = RETRY_DELAYS_MS[retries];
    if (!failure.mayPass || delayMs === undefined || signal.aborted) throw new Error(failure.why);
    await sleep(Math.min(failure.waitMs ?? delayMs, LONGEST_DELAY_MS), undefined, { signal }).catch(() => {
      throw new Error(failure.why);
    });
  }
}

/** Slack reads `text` and Discord `content`. Each is kept from making markup or a mention of what a model wrote. */
function bodyOf(alert: Alert): object {
  const text = `${alert.title}\n${alert.message}`;
  return {
    ...alert,
    text: escapeMarkup(text),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    content: text.replace(/[\\*_~`|<>#[\]-]/g, "\\$&"),
    allowed_mentions: { parse: [] },
    flags: DISCORD_SUPPRESS_EMBEDS,
  };
}

async function post(url: string, body: string, env: Env, outer: AbortSignal): Promise<Failure | undefined> {
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  const signal = AbortSignal.any([outer, timeout]);
  try {
    const response = await fetchFor(env)(url, { method: "POST", headers: HEADERS, body, signal });
    const { ok, status, headers } = response;
    await response.body?.cancel();
    if (ok) return undefined;
    const why = `it answered ${status}${status < 400 ? ", a redirect, and Hearth follows none" : ""}.`;
    return { why, mayPass: kindOfStatus(status) === "transient", waitMs: retryAfterMs(headers) };
  } catch (error) {
    if (outer.aborted) return { why: "Hearth stopped before it had answered.", mayPass: false };
    if (timeout.aborted) return { why: `it did not answer within ${TIMEOUT_SECONDS} s.`, mayPass: true };
    return { why: `the connection failed (${systemCode(error) ?? "no code"}).`, mayPass: true };
  }
}
