import { existsSync } from "node:fs";
import type { EventBody } from "../../protocol/events/events.ts";
import { runOpenCalls } from "../agent/calls.ts";
import { type Ending, type LoopParts, runCompaction, runLoop } from "../agent/loop.ts";
import { keepsRawSchemas } from "../agent/model/ask.ts";
import { newsOf } from "../agent/prompt/prefix.ts";
import { Policy } from "../approvals/policy.ts";
import { leadOf } from "../log/family.ts";
import type { Services } from "../sessions/services.ts";
import type { Session } from "../store/sessions.ts";
import { undoNews } from "../undo/news.ts";
import { FileNews } from "../workspaces/file-news.ts";
import { connectTools } from "./call-runtime.ts";
import { runHookedLoop } from "./hooked-loop.ts";
import { connectProvider, modelFor } from "./model.ts";
import { resultRoom } from "./small-window.ts";
import { steeringOf } from "./steering.ts";
import { buildToolset, prefixFor } from "./toolset.ts";
import type { Turn } from "../log/turn.ts";

/** One turn, from its settings to the end of its loop. A new tool or briefing belongs in `buildToolset`. */
export async function runTurn(services: Services, turn: Turn): Promise<Ending> {
  const { store } = services;
  const { sessionId, turnId, prompt, caller, transcript, signal } = turn;
  const session = store.sessions.get(sessionId);
  const { cwd } = session;

  // Settle which model works, and with what.
  const model = await modelFor(services, turn, session);
  const { settings, warnings } = model;
  const toolset = await buildToolset(services, turn, session, model);
  const { hash: prefixHash, prefix } = prefixFor(services, turn, session, toolset);

  // Tell the user what is amiss, and the model what has changed since its last turn.
  transcript.append(
    ...[...warnings, ...missingFolder(session), ...toolset.warnings].map(warning),
    ...newsOf(toolset.facts, prefix, transcript),
    ...undoNews(transcript),
  );

  // Connect the loop to the model on one side, and to the folder on the other.
  const { close, ...line } = connectProvider(services, turn, model, { cwd, prefixHash });
  if (keepsRawSchemas({ prefix, transcript }) && transcript.last("assistant.message")?.binding !== line.binding) {
    // This model has not accepted the stored schemas, so there is no cache or thinking to keep them for.
    transcript.append({ type: "history.repaired", dropped: "schemas" });
  }
  const lead = leadOf(store, turn);
  const policy = new Policy(services, lead, caller.env);
  const fileNews = new FileNews(services, sessionId, cwd);
  const { runtimeFor, hooks } = connectTools(services, turn, { cwd, settings, tools: toolset.tools, fileNews, policy });
  const parts: LoopParts = {
    turnId,
    transcript,
    signal,
    settings,
    prefix,
    outputSchema: prompt.outputSchema,
    ...line,
    ...steeringOf(store, turn),
    runOpenCalls: () =>
      runOpenCalls(transcript, runtimeFor, resultRoom(toolset.recipe.smallWindow && model.contextWindow)),
    takeNews() {
      for (const notice of policy.news(transcript)) transcript.append(notice);
      return fileNews.tell((notice) => transcript.append(notice));
    },
  };

  try {
    if (prompt.compact) return await runCompaction(parts, prompt.text);
    return await (lead.sessionId === sessionId ? runHookedLoop(parts, hooks) : runLoop(parts));
  } finally {
    fileNews.close();
    await close();
  }
}

function warning(text: string): EventBody {
  return { type: "notice", level: "warning", text };
}

function missingFolder({ id, cwd }: Session): string[] {
  if (existsSync(cwd)) return [];
  const move = `hearth session move ${id.slice(0, 8)} DIR`;
  return [`The session's folder ${cwd} is gone, so its files and commands will fail. To work elsewhere: ${move}`];
}
