// Brings a real daemon into the state that `npm run demo -- --web` shows.
import { setTimeout as sleep } from "node:timers/promises";
import type { Hearth, SessionOptions } from "../../client/sdk/index.ts";
import type { Params } from "../../protocol/methods/methods.ts";
import { makeProjects } from "./projects.ts";
import { EARLIER, PROMPTS } from "./replies.ts";

export { makeClock } from "../support/fake-clock.ts";
export { replyTo } from "./replies.ts";

const MODELS = ["claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5"];
const DAY_MS = 86_400_000;
const YOLO = { autoApprove: true };
/** How many of the earlier questions are asked on each day, the oldest day first. */
const DAYS = [1, 2, 1, 0, 2, 3];
export const HISTORY_MS = DAYS.length * DAY_MS;

interface Stage {
  hearth: Hearth;
  folder: string;
  env: NodeJS.ProcessEnv;
  /** Puts the daemon's clock forward. It starts `HISTORY_MS` in the past. */
  advance(ms: number): void;
}

export async function stageSessions({ hearth, folder, env, advance }: Stage): Promise<void> {
  const projects = makeProjects(folder, env);
  const { shop, stats } = projects;
  const atRest = async (sessionId: string): Promise<void> => {
    for (; ; await sleep(50)) {
      const { state, queued } = await hearth.call("session/get", { sessionId });
      if (state === "waiting" || (state === "idle" && queued === 0)) return;
    }
  };
  const begin = async (text: string, options: SessionOptions, turn: Partial<Params<"session/prompt">> = {}) => {
    const { id: sessionId } = await hearth.createSession(options);
    await hearth.call("session/prompt", { sessionId, text, unattended: "wait", ...turn });
    return sessionId;
  };
  const play = async (text: string, options: SessionOptions, turn?: Partial<Params<"session/prompt">>) => {
    const sessionId = await begin(text, options, turn);
    await atRest(sessionId);
    return sessionId;
  };

  let asked = 0;
  for (const count of DAYS) {
    for (const last = asked + count; asked < last; asked++) {
      const [project, text] = EARLIER[asked % EARLIER.length];
      await hearth.markSeen(await play(text, { cwd: projects[project], settings: { model: MODELS[(asked % 4) % 3] } }));
    }
    advance(DAY_MS);
  }

  const inWorktree = (name: string): SessionOptions => ({ cwd: shop, worktree: { name }, settings: YOLO });
  await Promise.all([
    play(PROMPTS.fixed, { cwd: stats, settings: YOLO }),
    play(PROMPTS.watch, { cwd: shop, settings: YOLO }).then(async (sessionId) => {
      await hearth.call("watch/add", { sessionId, text: PROMPTS.watch, on: { cron: "0 7 * * 1-5" } });
    }),
    play(PROMPTS.discounts, inWorktree("discount-codes"), { until: { command: "npm test" } }),
    play(PROMPTS.readme, inWorktree("cart-docs")),
  ]);
  const { sessionIds } = await hearth.call("attempts/start", {
    cwd: shop,
    text: PROMPTS.attempts,
    until: { command: "node checks/slug.js", tries: 1 },
    count: MODELS.length,
    models: MODELS,
    name: "slugs",
    settings: YOLO,
  });
  await Promise.all(sessionIds.map(atRest));
  await play(PROMPTS.command, { cwd: stats, settings: { mode: "accept-edits" } });
  await play(PROMPTS.diff, { cwd: shop });
  await play(PROMPTS.question, { cwd: stats });
  await begin(PROMPTS.goal, inWorktree("price-format"), { until: { command: "node checks/money.js" } });
}
