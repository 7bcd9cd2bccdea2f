import { existsSync } from "node:fs";
import type { EventBody } from "../../protocol/events/events.ts";
import { Folder, type Place } from "../../tools/folder.ts";
import { runOpenCalls } from "../agent/calls.ts";
import type { TurnContext } from "../agent/context.ts";
import { newsOf } from "../agent/prompt/prefix.ts";
import { connectEarlyReads } from "../approvals/out-of-turn.ts";
import { Policy } from "../approvals/policy.ts";
import { leadOf } from "../log/family.ts";
import type { Transcript } from "../log/transcript.ts";
import type { Session } from "../store/sessions.ts";
import { undoNews } from "../undo/news.ts";
import { FileNews } from "../workspaces/file-news.ts";
import { connectTools } from "./call-runtime.ts";
import { connectGoal } from "./goal.ts";
import { connectProvider, modelFor } from "./model.ts";
import { PlanChoice } from "./plan-choice.ts";
import type { ScheduledTurn, TurnServices } from "./services.ts";
import { setUpWarnings } from "./set-up-warnings.ts";
import { situationNews } from "./situation.ts";
import { resultRoom } from "./small-window.ts";
import { steeringOf } from "./steering.ts";
import { buildToolset, prefixFor } from "./toolset.ts";
import { TurnClients } from "./turn-clients.ts";

/** Builds all that the loop is given. `close` ends what was started for the turn. */
export async function buildContext(
  services: TurnServices,
  turn: ScheduledTurn,
): Promise<TurnContext & { close(): Promise<void> }> {
  const { store } = services;
  const { sessionId, turnId, prompt, caller, transcript, signal, rest } = turn;
  const session = store.sessions.get(sessionId);
  const { cwd } = session;

  // Settle which model works, and with which tools.
  const model = await modelFor(services, turn, session);
  const { settings } = model;
  const isAttended = new TurnClients(services, turn).asker(() => {}).mayWait();
  const lead = leadOf(store, turn);
  const policy = new Policy(services, lead, caller.env);
  const restrictionOn = (place: Place) => policy.rules(new Folder(cwd, undefined)).restrictionOn(place);
  const toolset = await buildToolset(services, turn, session, model, isAttended, restrictionOn);
  const { hash: prefixHash, prefix } = prefixFor(services, turn, session, toolset);

  // Tell the user what is amiss, and the model what has changed since its last turn.
  if (!session.prefixHash && lead.sessionId === sessionId)
    toolset.warnings.push(...(await setUpWarnings(services, session, caller.env, settings)));
  const situation = await situationNews(services, turn, { cwd, settings, policy, toolset });
  transcript.append(
    ...[...model.warnings, ...missingFolder(session), ...unsaid(toolset.warnings, transcript)].map(warning),
    ...situation,
    ...newsOf(toolset.facts, prefix, transcript),
    ...undoNews(transcript),
  );

  // Connect the loop to the model on one side, and to the folder on the other.
  const connection = connectProvider(services, turn, model, { cwd, prefixHash, prefix });
  const fileNews = new FileNews(services, sessionId, cwd);
  const { runtimeFor, checkRuntime, hooks, hasToolHooks, warmUp } = connectTools(services, turn, {
    cwd,
    settings,
    tools: toolset.tools,
    fileNews,
    policy,
  });
  const room = resultRoom(toolset.recipe.smallWindow && model.contextWindow);
  const earlyReads = connectEarlyReads({
    ...{ cwd, policy, hasToolHooks, tools: toolset.tools, resultRoom: room },
    runtimeFor: (call) => runtimeFor({ type: "tool_call", id: "early", ...call }),
  });

  return {
    turnId,
    transcript,
    signal,
    rest,
    settings,
    prefix,
    outputSchema: prompt.outputSchema,
    ...connection,
    earlyReads,
    onDelta(kind, text, tool) {
      if (kind === "tool_input") warmUp.feed(tool ?? "", text);
      connection.onDelta(kind, text, tool);
    },
    ...steeringOf(store, turn, (steer) => hooks.refusalOf(steer)),
    planEnding: new PlanChoice(services, turn, policy, hooks),
    ...(await connectGoal(store, turn, checkRuntime)),
    async runOpenCalls() {
      warmUp.stop();
      await rest.beforeStep();
      await runOpenCalls(transcript, runtimeFor, room, earlyReads);
    },
    async takeNews() {
      await rest.beforeStep();
      await hooks.beforeRequest();
      if (prompt.gather) await (await import("./gather.ts")).gather(turn, runtimeFor, room);
      for (const text of services.shells.takeNews(sessionId))
        transcript.append({ type: "context.added", topic: "job", text });
      for (const notice of policy.news(transcript)) transcript.append(notice);
      const seen = fileNews.known();
      transcript.append(...(await toolset.instructions.newsFor(seen, transcript)));
      return fileNews.tell(seen, (notice) => transcript.append(notice));
    },
    wouldStop: () => hooks.wouldStop(),
    beforeCompact: (cause) => hooks.beforeCompact(cause),
    onEnding: (ending) => hooks.turnEnded(ending),
    close() {
      earlyReads.stop();
      warmUp.stop();
      fileNews.close();
      return connection.close();
    },
  };
}

function warning(text: string): EventBody {
  return { type: "notice", level: "warning", text };
}

/** What is set up and not used is named once in a session. */
function unsaid(warnings: string[], transcript: Transcript): string[] {
  const said = new Set(warnings.length > 0 ? transcript.all("notice").flatMap(({ text }) => text.split("\n")) : []);
  const lines = new Set(warnings.flatMap((text) => text.split("\n")).filter((line) => !said.has(line)));
  return [...lines];
}

function missingFolder({ id, cwd }: Session): string[] {
  if (existsSync(cwd)) return [];
  const move = `hearth session move ${id.slice(0, 8)} DIR`;
  return [`The session's folder ${cwd} is gone, so its files and commands will fail. To work elsewhere: ${move}`];
}
