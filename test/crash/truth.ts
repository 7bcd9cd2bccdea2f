// What must hold after any crash, going only by the scenario, what the client was told, the logs and the disk.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { SessionEvent } from "../../protocol/events/events.ts";
import { ofType } from "../support/index.ts";
import { type Act, actsOf, BASE, type Call, callsIn, EDITED_FILES, type Scenario } from "./scenario.ts";

/** All that the daemon has acknowledged, and all that the client has tried to answer. */
export interface Told {
  events: SessionEvent[];
  prompts: string[];
  answers: Map<string, { decision: string; isAcknowledged: boolean }>;
  isUndone: boolean;
  /** The undo failed, and named files that it could not put back as they were. */
  isUndoneInPart?: boolean;
}

export interface State {
  /** The main session's log, and then those of its sub-agents. */
  logs: SessionEvent[][];
  files: Record<string, string>;
  /** The marks of the commands that ran, once for each time. */
  ran: string[];
}

export function readDisk(project: string): Pick<State, "files" | "ran"> {
  const entries = readdirSync(project, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  const own = paths.map((path) => path.slice(project.length + 1)).filter((path) => !/^\.git\/|\.secret$/.test(path));
  const ran = join(project, "..", "ran");
  return {
    files: Object.fromEntries(own.sort().map((path) => [path, readFileSync(join(project, path), "utf8")])),
    ran: existsSync(ran) ? readFileSync(ran, "utf8").split("\n").filter(Boolean) : [],
  };
}

export function checkTruth(scenario: Scenario, told: Told, state: State): void {
  checkNothingLost(told, state);
  checkFiles(scenario, state);
  const commands = state.ran.filter((mark) => mark !== "saved");
  expect(commands, "no command runs twice").toEqual([...new Set(commands)]);
  for (const call of callsIn(scenario.replies)) checkCall(call, told, state);
}

function checkNothingLost(told: Told, { logs }: State): void {
  const [main = []] = logs;
  for (const log of logs) expect(log.map(({ seq }) => seq)).toEqual(log.map((_, index) => index + 1));
  expect(
    told.events.map(({ seq }) => main[seq - 1]),
    "events that were delivered",
  ).toEqual(told.events);
  expect(ofType(main, "prompt.queued").map(({ text }) => text)).toEqual(expect.arrayContaining(told.prompts));
  if (told.isUndone) expect(ofType(main, "session.undone")).toHaveLength(1);

  const decided = new Map(ofType(main, "approval.resolved").map(({ approvalId, decision }) => [approvalId, decision]));
  for (const [id, { decision, isAcknowledged }] of told.answers) {
    if (isAcknowledged) expect(decided.get(id), "an answer that was acknowledged").toBe(decision);
  }
  for (const [id, decision] of decided) {
    if (decision !== "withdrawn") expect(decision, "a decision in the log").toBe(told.answers.get(id)?.decision);
  }
}

function checkFiles(scenario: Scenario, { files, ran }: State): void {
  const marks = callsIn(scenario.replies).flatMap((call) => actsOf(call).map(({ mark }) => mark));
  expect(Object.keys(files)).toEqual(expect.arrayContaining(Object.values(EDITED_FILES)));
  for (const [path, text] of Object.entries(files)) {
    const own = /^new\/(\w+)\.txt$/.exec(path)?.[1];
    if (!own) expect(Object.values(EDITED_FILES), "a file that nobody made").toContain(path);
    const whole = own ? new RegExp(`^${own}\\n$`) : new RegExp(`^${BASE}(m\\d+m( BAD)?\\n)*END\\n(saved\\n)*$`);
    expect(text, `${path} holds only what was written`).toMatch(whole);
    const found = text.match(/m\d+m/g) ?? [];
    expect(found, "no edit is applied twice").toEqual([...new Set(found)].filter((mark) => marks.includes(mark)));
  }
  if (ran.includes("saved")) expect(files["raced.txt"], "the user's own save").toContain("saved");
}

function checkCall(call: Call, told: Told, state: State): void {
  const events = state.logs.flat().filter((event) => "callId" in event && event.callId === call.id);
  const results = ofType(events, "tool.finished");
  expect(results.length, `results of ${call.id}`).toBeLessThanOrEqual(1);
  const [result] = results;
  const recorded = ofType(events, "tool.progressed").flatMap((event) => event.results);
  const steps = "batch" in call ? (result?.calls ?? recorded) : results;
  const answerAbout = ({ mark }: Act) =>
    ofType(events, "approval.requested")
      .filter(({ summary }) => summary.includes(mark))
      .map(({ approvalId }) => told.answers.get(approvalId)?.decision);
  // A call that is still open, or whose files could not be put back, has promised nothing.
  const isSettled = result ? !result.text.includes("Not put back") : events.length === 0;
  const isUndone = ofType(state.logs[0] ?? [], "session.undone").length > 0;
  const unsure: boolean[] = [];

  for (const [index, act] of actsOf(call).entries()) {
    const { ok = false, outcome = result?.text ?? "" } = steps[index] ?? {};
    const about = `${act.kind} ${act.mark} (${outcome})`;
    if (outcome.startsWith("Denied by the user")) expect(answerAbout(act), about).toContain("deny");
    if (act.kind === "secret" && ok) expect(answerAbout(act), about).toContain("allow");
    if (["read", "secret", "question"].includes(act.kind)) continue;

    const isCommand = act.kind === "command" || act.kind === "probe";
    const hasEffect = isCommand ? state.ran.includes(act.mark) : Object.values(state.files).join().includes(act.mark);
    if (act.kind === "command" && hasEffect) expect(answerAbout(act), about).toContain("allow");
    // The mark of a redone edit may come from the call that redoes it.
    if (act.kind === "redone" && "batch" in call) continue;
    if (told.isUndoneInPart && !isCommand) continue;
    if (ok) expect(hasEffect, about).toBe(isCommand || !isUndone);
    else if (isSettled && !outcome.includes("Outcome unknown") && act.kind !== "redone")
      expect(hasEffect, about).toBe(false);
    else if (!isCommand && isSettled) unsure.push(hasEffect);
    if (act.kind === "rejected" && isSettled) expect(hasEffect, about).toBe(false);
  }
  const isOneChangeSet = actsOf(call).every(({ kind }) => ["edit", "create", "read", "secret", "probe"].includes(kind));
  if (isOneChangeSet) expect(new Set(unsure).size, `${call.id} is all or nothing`).toBeLessThanOrEqual(1);
}
