import type { ToolCallBlock } from "../../protocol/content/content.ts";
import type { Settings } from "../../protocol/settings/settings.ts";
import { runBatch } from "../../tools/runner/batch-runner.ts";
import type { ToolRuntime } from "../../tools/runner/runtime.ts";
import { agentsFor } from "../agent/agents/catalog.ts";
import type { CallRuntime } from "../agent/calls.ts";
import { repeatedRead } from "../agent/history/stubs.ts";
import { WarmUp } from "../agent/model/warm-up.ts";
import type { AgentHost, AgentTool } from "../agent/tools/agent-tool.ts";
import { realCall } from "../agent/tools/aliases.ts";
import { Gate } from "../approvals/gate.ts";
import type { Policy } from "../approvals/policy.ts";
import { Hooks } from "../extensions/hooks/hooks.ts";
import { ToolHooks } from "../extensions/hooks/tool-hooks.ts";
import { TurnHooks } from "../extensions/hooks/turn-hooks.ts";
import { stateOfCall } from "../log/call-state.ts";
import { leadInFolder, leadOf } from "../log/family.ts";
import { Delegation } from "../subagents/delegation.ts";
import type { FileNews } from "../workspaces/file-news.ts";
import { watchesOf } from "./model-watches.ts";
import { pastOf } from "./past.ts";
import type { ScheduledTurn, TurnServices } from "./services.ts";
import { TurnClients } from "./turn-clients.ts";

export interface TurnSetting {
  cwd: string;
  settings: Settings;
  tools: ReadonlyMap<string, AgentTool>;
  fileNews: FileNews;
  policy: Policy;
}

interface TurnTools {
  runtimeFor(call: ToolCallBlock): CallRuntime;
  checkRuntime(): Omit<ToolRuntime, "tools">;
  hooks: TurnHooks;
  hasToolHooks(): boolean;
  warmUp: WarmUp;
}

/** Connects the tool calls of one turn to the hooks, the gate, the log and the journal. */
export function connectTools(
  services: TurnServices,
  turn: ScheduledTurn,
  { cwd, settings, tools, fileNews, policy }: TurnSetting,
): TurnTools {
  const { store, approvals, shells, workspaces } = services;
  const { sessionId, turnId, prompt, caller, transcript, signal } = turn;
  const lead = leadOf(store, turn);

  // What a call passes on its way to the folder.
  const undoneWith = leadInFolder(store, turn);
  const workspace = workspaces.open({ cwd, caller, settings, signal, sessionId, turnId, lead, undoneWith });
  const all = new Hooks(services, turn, workspace.host, turn.family, () => policy.permissions().mode);
  const agent = lead.sessionId === sessionId ? undefined : (store.sessions.get(sessionId).profile.agent?.id ?? "agent");
  const hooks = new TurnHooks(all, store, agent);
  const clients = new TurnClients(services, turn);
  const asker = clients.asker(() => hooks.inputNeeded());
  const gate = new Gate({ store, approvals, turnId, policy, asker, folder: workspace.host.folder });

  // What every call of the turn can use.
  const delegation = new Delegation(services, turn, { settings, tools });
  const shared = {
    ...workspace.host,
    forModel: true as const,
    turn: { id: turnId, isChild: lead.sessionId !== sessionId, outputSchema: prompt.outputSchema },
    past: pastOf(store, turn, cwd),
    shell: shells.of(sessionId, transcript.events),
    agents: () => agentsFor(services, { cwd, env: caller.env, settings }),
    aroundCommand: (command, run) => fileNews.during(() => workspace.host.aroundCommand(command, run)),
    watches: watchesOf(services, turn, policy),
    record: (event) => transcript.append(event),
  } satisfies Partial<AgentHost>;

  const writable = (): Promise<void> => store.whenWritable({ signal });

  /** `step` tells apart the steps of one batch, so that an answer to one cannot stand for another. */
  const runtimeAt = (call: ToolCallBlock, step = ""): ToolRuntime<AgentHost> => {
    const callId = call.id;
    const { tool } = realCall({ tool: call.name, input: call.input }, tools);
    const state = stateOfCall(transcript.events, callId);
    const { beforeTool, beforeChanges, afterTool, judged } = new ToolHooks(all, callId + step);
    return {
      ...workspace,
      ...{ beforeTool, beforeChanges, afterTool },
      tools,
      hadBegun: (step ? state.step : state.begun) !== undefined,
      screen() {
        const { restrictionOn, authorize } = gate.screen(callId);
        return { restrictionOn, authorize: (action) => authorize(judged(action)) };
      },
      requireWritable(writer, summary) {
        workspace.requireWritable(writer, summary);
        gate.requireWritable(summary);
      },
      async authorize(action) {
        await workspace.authorize(action);
        await gate.authorize({ ...judged(action), fingerprint: action.fingerprint + step }, callId);
      },
      starting(summary) {
        // A call that is taken up again has begun already, and a second start would read as a step's.
        if (step || !state.begun) clients.showStart(callId, tool, summary);
      },
      host: {
        ...shared,
        onOutput: (text) => clients.showOutput(tool, text),
        ask: (question) => gate.ask(question, callId),
        elicit: gate.elicit(callId),
        delegate: (tasks) => delegation.run(tasks, callId + step),
        runCalls: (calls, budget) =>
          runBatch(
            calls.map((each) => realCall(each, tools)),
            (index) => runtimeAt(call, `:${index}`),
            {
              budget,
              done: state.done,
              async onProgress(results) {
                await writable();
                transcript.append(...gate.withdrawals(callId), { type: "tool.progressed", turnId, callId, results });
              },
            },
          ),
      },
    };
  };

  const runtimeFor = (call: ToolCallBlock): CallRuntime => ({
    ...runtimeAt(call),
    async record(tool, result) {
      await writable();
      const finished = { type: "tool.finished", turnId, callId: call.id, tool, ...result } as const;
      transcript.append(...gate.withdrawals(call.id), {
        ...finished,
        sameAs: repeatedRead(transcript, finished),
      });
    },
  });

  /** A goal's check is the user's own command, unless an agent set the goal. What the check writes is no change of the turn's. */
  const checkRuntime = (): Omit<ToolRuntime, "tools"> => ({
    ...workspace,
    async authorize(action) {
      await workspace.authorize(action);
      if (prompt.role === "agent") await gate.authorize(action, "goal");
    },
    host: {
      ...shared,
      aroundCommand: (_command, run) => fileNews.during(run),
      onOutput: (text) => clients.showOutput("bash", text),
    },
  });
  const hasToolHooks = (): boolean => all.on("beforeTool").length + all.on("afterTool").length > 0;
  // A plan runs only commands that read, and those are not captured.
  const warmUp = new WarmUp(async () => (policy.permissions().mode === "plan" ? undefined : workspace.warmCapture()));
  return { runtimeFor, checkRuntime, hooks, hasToolHooks, warmUp };
}
