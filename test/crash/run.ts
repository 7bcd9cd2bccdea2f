// One playing of a scenario, in a folder and a session of its own, by a client that answers every question.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import type { Hearth } from "../../client/sdk/index.ts";
import { type Harness, ofType, until } from "../support/index.ts";
import { actsOf, BASE, callsIn, EDITED_FILES, player, type Scenario } from "./scenario.ts";
import { checkTruth, readDisk, type State, type Told } from "./truth.ts";

const POLL_MS = 8;
/** What a call may answer when the daemon has died or cannot write. */
const EXPECTED_ERRORS = ["Unreachable", "StorageFailed"];
let runs = 0;

export class Run {
  readonly told: Told = { events: [], prompts: [], answers: new Map(), isUndone: false };
  readonly project: string;
  #sessionId = "";
  #hearth: Hearth;

  constructor(
    readonly h: Harness,
    readonly scenario: Scenario,
  ) {
    this.project = h.path(`${++runs}/project`);
    const secrets = this.#acts.filter(({ kind }) => kind === "secret").map(({ mark }) => `${mark}.secret`);
    for (const name of [...Object.values(EDITED_FILES), ...secrets])
      h.write({ [join(this.project, name)]: `${BASE}END\n` });
    if (scenario.isRepository) execFileSync("git", ["init", "--quiet", this.project], { env: h.env });
    h.model.respond(player(scenario, () => void this.#prompt("Also this.", "steer").catch(unlessExpected)));
  }

  get #acts() {
    return callsIn(this.scenario.replies).flatMap(actsOf);
  }

  /** Connects to the daemon that is running now. */
  async attach(): Promise<void> {
    this.#hearth?.close();
    this.#hearth = await this.h.connect({ reconnect: false, autoStart: false });
    this.#sessionId ||= (await this.#hearth.createSession({ cwd: this.project })).id;
    const after = this.told.events.at(-1)?.seq;
    await this.#hearth.watch(this.#sessionId, { after, onEvent: (event) => void this.told.events.push(event) });
  }

  /** Plays the turn and its undo, until they are over or `isCut` says that they cannot go on. */
  async play(isCut: () => boolean): Promise<void> {
    try {
      await this.#prompt("The task.", "queue");
      await this.finish(isCut);
      if (!this.scenario.isUndone || isCut()) return;
      const turnId = ofType(this.told.events, "turn.started")[0]?.turnId;
      await this.#hearth.call("session/undo", { sessionId: this.#sessionId, turnId, what: "both" });
      this.told.isUndone = true;
    } catch (error) {
      this.told.isUndoneInPart = error.message.includes("Not put back");
      // A steering prompt that came too late has a turn of its own, which makes the session busy.
      if (error.kind !== "Conflict" && error.kind !== "Busy") unlessExpected(error);
    }
  }

  /** Answers questions, one at a time, until the session has nothing left to do. */
  async finish(isCut = () => false): Promise<void> {
    const sessionId = this.#sessionId;
    for (const deadline = Date.now() + 30_000; !isCut(); await sleep(POLL_MS)) {
      const { state, queued } = await this.#hearth.call("session/get", { sessionId });
      if (state === "idle" && queued === 0) return;
      if (state === "idle") await this.#hearth.call("session/resume", { sessionId });
      if (state === "waiting") await this.#answerOne();
      expect(Date.now(), `the session is still ${state}`).toBeLessThan(deadline);
    }
  }

  /** The next request is valid, and by then every prompt has been read once and every call has its result. */
  async goOn(): Promise<void> {
    await this.finish();
    await this.#prompt("Go on.", "queue");
    await this.finish();
    const { logs } = await this.check();
    expect(logs[0].at(-1)).toMatchObject({ type: "turn.ended", status: "completed" });
    const texts = (type) => ofType(logs[0], type).map(({ text }) => text);
    expect(texts("user.message").sort()).toEqual(texts("prompt.queued").sort());
    for (const log of logs) {
      const calls = ofType(log, "assistant.message").flatMap(({ blocks }) => blocks.flatMap(({ id }) => id ?? []));
      expect(
        ofType(log, "tool.finished")
          .map(({ callId }) => callId)
          .sort(),
      ).toEqual(calls.sort());
      const started = ofType(log, "turn.started").map(({ turnId }) => turnId);
      const ended = ofType(log, "turn.ended").map(({ turnId }) => turnId);
      expect(ended.filter((turnId) => started.includes(turnId))).toEqual(started);
    }
    expect(this.h.model.refusals).toEqual([]);
  }

  /** What a full disk put off is done ahead of the next write, and otherwise only after a while. */
  async writeElsewhere(): Promise<void> {
    await this.#hearth.createSession({ cwd: this.h.scratch });
  }

  async check(): Promise<State> {
    const told = { ...this.told, events: [...this.told.events] };
    const main = await this.h.events(this.#sessionId);
    const children = ofType(main, "agent.spawned").map(({ childSessionId }) => this.h.events(childSessionId));
    const state = { logs: [main, ...(await Promise.all(children))], ...readDisk(this.project) };
    checkTruth(this.scenario, told, state);
    return state;
  }

  close(): void {
    this.#hearth.close();
  }

  async #prompt(text: string, delivery: "queue" | "steer"): Promise<void> {
    await this.#hearth.call("session/prompt", { sessionId: this.#sessionId, text, delivery, unattended: "wait" });
    this.told.prompts.push(text);
  }

  async #answerOne(): Promise<void> {
    const { approvals } = await this.#hearth.call("approval/list", { sessionId: this.#sessionId });
    if (!approvals[0]) return;
    const { approvalId, summary, question, sessionId } = approvals[0];
    const mayBeDenied = this.#acts.filter(({ kind }) => kind === "command" || kind === "secret");
    const decision = mayBeDenied.some(({ mark, isDenied }) => isDenied && summary.includes(mark)) ? "deny" : "allow";
    this.told.answers.set(approvalId, { decision, isAcknowledged: false });
    try {
      await this.#hearth.call("approval/answer", { approvalId, decision, feedback: question && "Yes." });
    } catch (error) {
      // A turn that fails withdraws its questions.
      if (error.kind === "AlreadyAnswered") return;
      throw error;
    }
    this.told.answers.set(approvalId, { decision, isAcknowledged: true });
    if (approvals.length === 1) return;
    // The turn gets to act on this answer while the other questions are still open.
    const lastSeq = async () => (await this.#hearth.call("session/get", { sessionId })).seq;
    const seq = await lastSeq();
    await until(
      () =>
        lastSeq().then(
          (now) => now > seq,
          () => true,
        ),
      400,
    ).catch(() => {});
  }
}

function unlessExpected(error): void {
  if (!EXPECTED_ERRORS.includes(error.kind)) throw error;
}
