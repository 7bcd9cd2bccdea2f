// Generated turns. Each act has a mark, which it leaves wherever it has an effect.
import fc from "fast-check";
import type { ModelRequest, Reply, ScriptedCall } from "../support/script.ts";

export interface Act {
  kind: "read" | "secret" | "question" | "command" | "probe" | "edit" | "create" | "rejected" | "raced" | "redone";
  mark: string;
  /** The user says no when asked. */
  isDenied?: boolean;
}
export type Call = { id: string } & ({ act: Act } | { batch: Act[] } | { agents: Call[][][] });

export interface Scenario {
  replies: Call[][];
  /** The request, counted from 0, that overflows, and the one during which the user steers. */
  overflowAt: number | null;
  steerAt: number | null;
  isUndone: boolean;
  isRepository: boolean;
}

export const BASE = "a line that no edit touches\n".repeat(50);
/** The validator rejects BAD. On raced.txt, the user saves the file while it does. */
export const CONFIG = {
  permissions: { ask: ["read(*.secret)"] },
  ops: { probe: { command: "echo {mark} >> ../ran", args: { mark: "string" }, level: "read" } },
  validators: {
    picky: {
      glob: ["rejected.txt", "raced.txt"],
      command: `grep -q BAD {file} || exit 0; case {file} in *raced*) echo saved >> {file}; echo saved >> ../ran;; esac; exit 1`,
    },
  },
};
export const EDITED_FILES = { edit: "work.txt", rejected: "rejected.txt", raced: "raced.txt", redone: "redone.txt" };

function callOf({ kind, mark }: Act): ScriptedCall {
  if (kind === "read") return { tool: "read_file", input: { path: "work.txt", limit: 2 } };
  if (kind === "secret") return { tool: "read_file", input: { path: `${mark}.secret` } };
  if (kind === "question") return { tool: "ask_user", input: { question: `${mark}?` } };
  if (kind === "command") return { tool: "bash", input: { command: `echo ${mark} >> ../ran` } };
  if (kind === "probe") return { tool: "probe", input: { mark } };
  if (kind === "create") return { tool: "write_file", input: { path: `new/${mark}.txt`, content: `${mark}\n` } };
  const line = kind === "rejected" || kind === "raced" ? `${mark} BAD` : mark;
  // The model makes this edit twice, so it must not fit a file that has it already.
  const lead = kind === "redone" ? "touches\n" : "";
  const change = { old_string: `${lead}END\n`, new_string: `${lead}${line}\nEND\n` };
  return { tool: "edit_file", input: { path: EDITED_FILES[kind], ...change } };
}

export function callsIn(replies: Call[][]): Call[] {
  return replies.flat().flatMap((call) => ("agents" in call ? [call, ...call.agents.flatMap(callsIn)] : call));
}

export function actsOf(call: Call): Act[] {
  return "act" in call ? [call.act] : "batch" in call ? call.batch : [];
}

/** A model that plays the scenario. A reply that a crash loses is not given again. */
export function player(scenario: Scenario, onSteer: () => void): (request: ModelRequest) => Reply | string {
  const scripts = new Map([["main", [...scenario.replies]]]);
  let requests = 0;
  const scripted = (call: Call): ScriptedCall => {
    if ("act" in call) return { id: call.id, ...callOf(call.act) };
    if ("batch" in call) return { id: call.id, tool: "batch", input: { calls: call.batch.map(callOf) } };
    const tasks = call.agents.map((replies, index) => {
      scripts.set(`${call.id}/${index}`, [...replies]);
      return { agent: "executor", prompt: `Do part ${call.id}/${index}.` };
    });
    return { id: call.id, tool: "spawn_agents", input: { tasks } };
  };
  return ({ userTexts, lastText }) => {
    if (lastText.includes("replaced by your notes")) return "Notes.";
    if (lastText.includes("Go on.")) return "Done.";
    const agent = /^Do part (\S+)\./.exec(userTexts[0] ?? "")?.[1] ?? "main";
    const position = agent === "main" ? requests++ : undefined;
    if (position === scenario.steerAt) onSteer();
    if (position === scenario.overflowAt) return { error: { status: 400, message: "prompt is too long" } };
    return { thinking: "Next.", text: "On it.", calls: scripts.get(agent)?.shift()?.map(scripted) };
  };
}

const actOf = (...kinds: Act["kind"][]) =>
  fc.record({ kind: fc.constantFrom(...kinds), isDenied: fc.constantFrom(false, false, false, false, true) });
const reading = actOf("read", "secret", "secret", "probe");
const acting = actOf("command", "command", "edit", "edit", "create", "rejected", "question");
const some = <Item>(item: fc.Arbitrary<Item>, minLength: number, maxLength: number) =>
  fc.array(item, { minLength, maxLength });

const single = fc.record({ act: fc.oneof(reading, acting) });
const batch = fc.record({ batch: some(fc.oneof(reading, acting, acting), 2, 4) });
const ofAgent = some(fc.record({ act: actOf("command", "create", "secret") }), 1, 2);
const agents = fc.record({ agents: some(some(ofAgent, 1, 1), 1, 2) });
const reply = fc.oneof(
  some(fc.record({ act: reading }), 2, 3),
  some(fc.oneof(single, batch), 1, 2),
  some(batch, 1, 1),
  some(agents, 1, 1),
);
/** A change set fails while the user saves one of its files, and the model then makes its other edit again. */
const RACE = [[{ batch: [{ kind: "redone" }, { kind: "raced" }] }], [{ act: { kind: "redone" } }]];

export function scenarios(seed: number, count: number): Scenario[] {
  const position = fc.option(fc.integer({ min: 1, max: 2 }), { freq: 2 });
  const shapes = fc.record({
    replies: some(reply, 2, 3),
    hasRace: fc.constantFrom(true, false, false),
    overflowAt: position,
    steerAt: position,
    isUndone: fc.constantFrom(true, false, false),
    isRepository: fc.constantFrom(true, false, false, false),
  });
  return fc.sample(shapes, { seed, numRuns: count, unbiased: true }).map(({ hasRace, replies, ...rest }) => {
    let made = 0;
    const marked = (act) => ({ ...act, mark: act.kind === "redone" ? "m0m" : `m${++made}m` });
    const named = (all) =>
      all.map((calls) =>
        calls.map(({ act, batch, agents }) => ({
          id: `call_${++made}`,
          ...(act ? { act: marked(act) } : batch ? { batch: batch.map(marked) } : { agents: agents.map(named) }),
        })),
      );
    return { ...rest, replies: named([...(hasRace ? RACE : []), ...replies]) };
  });
}
