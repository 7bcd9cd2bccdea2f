import { readFileSync } from "node:fs";
import type { Approval } from "../../protocol/methods/methods.ts";
import { type Harness, until } from "../support/index.ts";
import type { ScriptedCall, Step } from "../support/script.ts";

export async function runTool(h: Harness, tool: string, input: object = {}) {
  const [result] = await h.run([{ tool, input }]);
  return result;
}

export function edit(path: string, old_string: string, new_string: string, more = {}) {
  return { tool: "edit_file", input: { path, old_string, new_string, ...more } };
}

export function utf16(text: string): Buffer {
  return Buffer.from(`\ufeff${text}`, "utf16le");
}

/** The most memory that the daemon has ever held, in MB. Linux only. */
export async function peakMemory(h: Harness): Promise<number> {
  return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${await h.daemonPid()}/status`, "utf8"))[1]) / 1024;
}

/** A session in the project, whose questions the test answers. */
export async function openSession(h: Harness, settings = {}) {
  const hearth = await h.connect();
  const { sessionId } = await hearth.call("session/create", { cwd: h.project, settings });

  async function start(...steps: Step[]) {
    h.model.script(...steps);
    return (await hearth.call("session/prompt", { sessionId, text: "Go on.", unattended: "wait" })).turnId;
  }

  async function finish(turnId: string, decision: "allow" | "always" | "deny" = "deny") {
    const questions: Approval[] = [];
    const events = await until(async () => {
      for (const approval of (await hearth.call("approval/list", { sessionId })).approvals) {
        questions.push(approval);
        await hearth.call("approval/answer", { approvalId: approval.approvalId, decision, feedback: "Skip it." });
      }
      const ofTurn = (await h.events(sessionId)).filter((event) => event.turnId === turnId);
      return ofTurn.some((event) => event.type === "turn.ended") && ofTurn;
    });
    return { questions, results: events.filter((event) => event.type === "tool.finished") };
  }

  /** One turn in which the model makes these calls in one reply. */
  async function turn(calls: ScriptedCall[], decision?: Parameters<typeof finish>[1]) {
    return finish(await start({ calls }, "Done."), decision);
  }

  return { start, finish, turn, cancel: () => hearth.call("session/cancel", { sessionId }) };
}
