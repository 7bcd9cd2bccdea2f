// Several sessions at one goal, each in a worktree of its own, of which the user lands one.
import { checkImages } from "../../protocol/content/image.ts";
import type { Attempt } from "../../protocol/content/worktree.ts";
import { HearthError } from "../../protocol/errors.ts";
import type { Result, ValidParams } from "../../protocol/methods/methods.ts";
import { plural } from "../../protocol/text.ts";
import type { Caller } from "../log/caller.ts";
import { changesOf } from "../review/changes.ts";
import { compareAll } from "../review/hunks.ts";
import { createSession } from "../sessions/create.ts";
import { ATTEMPT_KEY, type Worktree } from "../store/parallel/worktrees.ts";
import type { Session } from "../store/sessions.ts";
import { newId } from "../store/sqlite/ids.ts";
import { abandon } from "../worktrees/create.ts";
import type { Actor } from "../worktrees/site.ts";
import type { LandingServices } from "./services.ts";

/** No attempt begins until all have a worktree. */
export async function startAttempts(
  services: LandingServices,
  {
    cwd,
    text,
    images: given,
    until,
    count,
    models = [],
    name,
    agent,
    settings,
    turnSettings,
  }: ValidParams<"attempts/start">,
  caller: Caller,
  signal: AbortSignal,
): Promise<Result<"attempts/start">> {
  const { store, turns } = services;
  if (models.length > count)
    throw new HearthError("InvalidParams", `${models.length} models need as many attempts, and there are ${count}.`);
  const images = given && checkImages(given);
  const groupId = newId();
  const sessionIds: string[] = [];
  const notes = new Set<string>();
  try {
    for (let index = 0; index < count; index++) {
      const model = models[index % models.length];
      const worktree = { name: name && `${name}-${index + 1}`, task: text };
      const params = { cwd, agent, groupId, worktree, settings: { ...settings, ...(model && { model }) } };
      const made = await createSession(services, params, caller, signal);
      sessionIds.push(made.sessionId);
      // The first note is about that worktree alone.
      for (const note of made.worktree?.notes.slice(1) ?? []) notes.add(note);
    }
    turns.requireAccepting();
  } catch (error) {
    for (const worktree of store.worktrees.group(groupId)) await abandon(services, worktree, { caller, signal });
    for (const id of sessionIds) store.sessions.delete(id);
    throw error;
  }
  for (const sessionId of sessionIds) {
    const prompt = { sessionId, id: ATTEMPT_KEY, text, images, until, settings: turnSettings, detached: true };
    turns.prompt(store.sessions.get(sessionId), { ...prompt, delivery: "queue", unattended: "wait" }, caller);
  }
  return { sessionIds, notes: [...notes] };
}

export async function compareAttempts(
  services: LandingServices,
  { id }: Session,
  actor: Actor,
): Promise<Result<"attempts/get">> {
  const { store } = services;
  const groupId = store.worktrees.of(id)?.groupId;
  const turnId = store.prompts.turnOfKey(id, ATTEMPT_KEY);
  if (!groupId || !turnId)
    throw new HearthError(
      "NotFound",
      `Session ${id.slice(0, 8)} is not one of several attempts, as --best-of starts them.`,
    );
  const attempts: Attempt[] = [];
  for (const worktree of store.worktrees.group(groupId)) attempts.push(await attemptIn(services, worktree, actor));
  const command = store.prompts.get(id, turnId).until?.command ?? "";
  return { command, attempts, best: attempts.every(({ status }) => status) ? bestOf(attempts) : undefined };
}

async function attemptIn(services: LandingServices, worktree: Worktree, actor: Actor): Promise<Attempt> {
  const { store, config } = services;
  const session = store.sessions.get(worktree.sessionId ?? "");
  const { id: sessionId, cwd, settings: chosen } = session;
  const turnId = store.prompts.turnOfKey(sessionId, ATTEMPT_KEY);
  const isOwn = (event: { turnId: string }): boolean => event.turnId === turnId;
  const end = store.events.ofType(sessionId, "turn.ended").find(isOwn);
  const { createdAt, cost } = store.sessions.info(sessionId);
  const changes = await changesOf(services, session, { ...actor, session }).catch(() => undefined);
  const files = await compareAll(changes?.files ?? []);
  const { isMet = false, tests = [], scripts = [], ms = Date.now() - createdAt } = end?.receipt ?? {};
  return {
    ...{ sessionId, ms, cost: end?.cost ?? cost },
    branch: worktree.branch,
    model:
      store.events.ofType(sessionId, "request.served")[0]?.model ??
      config.resolve({ env: actor.caller.env, cwd, chosen }).settings.model,
    worktree: worktree.state === "preparing" ? "open" : worktree.state,
    // A crash may have come between its worktree and its prompt.
    status: turnId ? end?.status : "interrupted",
    reason: end?.reason,
    passed: isMet,
    checks: store.events.ofType(sessionId, "goal.checked").filter(isOwn).length,
    files: files.length,
    added: files.reduce((sum, { added }) => sum + added, 0),
    removed: files.reduce((sum, { removed }) => sum + removed, 0),
    testsTouched: [...tests, ...scripts].map(({ path }) => path),
  };
}

function bestOf(attempts: Attempt[]): Result<"attempts/get">["best"] {
  const size = ({ added, removed }: Attempt): number => added + removed;
  /** The least wins. Each has the reason to give if it decides between the first two. */
  const measures: [(attempt: Attempt) => number, string][] = [
    [({ testsTouched }) => testsTouched.length, "It passed with the fewest changes to the tests."],
    [size, "It passed with the smallest diff."],
    [({ cost }) => cost.knownUsd, "It passed with as small a diff as any, at the lowest cost."],
    [({ ms }) => ms, "It passed with as small a diff as any, and soonest."],
  ];
  const decider = (left: Attempt, right: Attempt) => measures.find(([of]) => of(left) !== of(right));
  const [best, second] = attempts
    .filter(({ passed, worktree }) => passed && worktree !== "discarded")
    .sort((left, right) => {
      const [of = size] = decider(left, right) ?? [];
      return of(left) - of(right);
    });
  if (!best) return undefined;
  const reason = second ? (decider(best, second)?.[1] ?? "It passed, and is as good as any.") : "It alone passed.";
  const caveat =
    best.testsTouched.length > 0
      ? ` It touched ${plural(best.testsTouched.length, "test file")}, so look at those.`
      : "";
  return { sessionId: best.sessionId, reason: reason + caveat };
}
