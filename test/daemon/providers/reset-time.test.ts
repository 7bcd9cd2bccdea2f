import { expect, test } from "vitest";
import { refusalError } from "../../../daemon/providers/common/reset-time.ts";
import { startHearth, until } from "../../support/index.ts";

const HOUR = 3_600_000;
const resetAt = Math.ceil(Date.now() / 60_000) * 60_000 + 5 * HOUR;
const iso = new Date(resetAt).toISOString();
const openAi = (tokensLeft) => ({
  "x-ratelimit-remaining-requests": "40",
  "x-ratelimit-reset-requests": "23h",
  "x-ratelimit-remaining-tokens": tokensLeft,
  "x-ratelimit-reset-tokens": "1h6m0.5s",
});
const refusal = (kind, status, headers, body?) =>
  refusalError(kind, "No.", { status, headers: new Headers(headers), body });

test.each([
  ["the window that is spent", refusal("transient", 429, openAi("0")), HOUR + 360_500],
  ["too few tokens left", refusal("transient", 429, openAi("12")), HOUR + 360_500],
  ["retry-after first", refusal("transient", 429, { ...openAi("0"), "retry-after": "3" }), 3000],
  ["not for an empty balance", refusal("quota", 429, openAi("0")), undefined],
  ["not for a server's error", refusal("transient", 500, openAi("0")), undefined],
  ["not a time that is past", refusal("transient", 429, { "x-ratelimit-reset": "1700000000000" }), undefined],
  ["not nonsense", refusal("transient", 429, { "x-ratelimit-reset": "1e99" }, { details: "none" }), undefined],
])("the wait is read: %s", (_name, error, ms) => expect(error.retryAfterMs).toBe(ms));

test("each provider's reset puts a detached turn to sleep, and an attended turn names it", async () => {
  const h = await startHearth();
  h.writeConfig({
    providers: {
      other: { wire: "chat", baseURL: `${h.model.url}/v1`, apiKey: h.env.ANTHROPIC_API_KEY, model: "m" },
    },
  });
  const hearth = await h.connect();
  const headers = { "anthropic-ratelimit-requests-remaining": "0", "anthropic-ratelimit-requests-reset": iso };
  const regain = `You have reached your specified API usage limits. You will regain access on ${iso.slice(0, 10)} at ${iso.slice(11, 16)} UTC.`;
  const other = (error) => ["other", { status: 429, body: { error: { message: "Slow down.", ...error } } }];
  const cases = [
    ["anthropic", { status: 429, type: "rate_limit_error", headers }],
    ["anthropic", { status: 400, type: "invalid_request_error", message: regain }],
    other({ type: "usage_limit_reached", resets_at: resetAt / 1000 }),
    other({ code: 429, metadata: { headers: { "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": `${resetAt}` } } }),
    other({ code: 429, details: [{ links: [] }, { retryDelay: `${Math.round((resetAt - Date.now()) / 1000)}s` }] }),
  ];
  const outcome = async ([provider, error], detached) => {
    h.model.script({ error });
    const { id: sessionId } = await hearth.createSession({ cwd: h.project, settings: { provider } });
    await hearth.call("session/prompt", { sessionId, text: "Go.", detached });
    return until(async () => (await h.events(sessionId)).find(({ type }) => /^turn.(sleeping|ended)/.test(type)));
  };
  for (const each of cases) expect((await outcome(each, true)).until / HOUR).toBeCloseTo(resetAt / HOUR, 1);
  expect((await outcome(cases[0], false)).reason).toContain(`resets at ${iso.slice(0, 10)} ${iso.slice(11, 16)}`);
  expect((await outcome(other({ code: "insufficient_quota" }), true)).status).toBe("failed");
});
