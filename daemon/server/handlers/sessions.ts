import { HearthError } from "../../../protocol/errors.ts";
import { oneLine } from "../../../protocol/text.ts";
import { realPathOf } from "../../../tools/folder.ts";
import { checkProfile, possibleTools, specsOf, toolNamesOf } from "../../agent/tools/toolbox.ts";
import { branchOf, checkoutOf } from "../../config/files/checkout.ts";
import { waitingAbove } from "../../log/family.ts";
import { withAgent } from "../../sessions/choose-agent.ts";
import { describeContext } from "../../sessions/context.ts";
import { createSession } from "../../sessions/create.ts";
import { forkSession } from "../../sessions/fork.ts";
import { endProcessesOf } from "../../sessions/recovery.ts";
import type { Session } from "../../store/sessions.ts";
import type { Store } from "../../store/store.ts";
import { removeOutputs } from "../../workspaces/saved-outputs.ts";
import type { Handlers } from "../requests/handler.ts";
import { visibleFolders } from "../requests/rights.ts";
import { workingFolder } from "../requests/working-folder.ts";

export const sessionHandlers = {
  "session/create": (params, { caller, toolSignal }, daemon) =>
    createSession(daemon, { ...params, cwd: workingFolder(params.cwd) }, caller, toolSignal),

  "session/get"({ sessionId }, _connection, { store }) {
    const info = store.sessions.info(sessionId);
    return { ...info, branch: branchOf(info.cwd) };
  },

  "session/context": ({ sessionId }, { env }, daemon) =>
    describeContext(daemon, daemon.store.sessions.get(sessionId), env),

  "session/tools"({ sessionId }, _connection, { store }) {
    const { profile } = store.sessions.get(sessionId);
    const on = toolNamesOf(profile);
    return {
      profile,
      tools: specsOf(possibleTools(profile)).map(({ name, description }) => ({
        name,
        description,
        isOn: on.includes(name),
      })),
    };
  },

  "session/list": ({ cwd, ...filter }, connection, { store }) =>
    store.sessions.list({
      ...filter,
      ...(cwd && filter.inWorktree
        ? { project: checkoutOf(realPathOf(cwd)).project }
        : { cwd: cwd && realPathOf(cwd) }),
      folders: visibleFolders(connection, () => store.sessions.folders()),
    }),

  "session/markSeen"({ sessionId, turnId }, _connection, { store }) {
    store.outcomes.markSeen(store.sessions.get(sessionId).id, turnId);
    return {};
  },

  async "session/typing"({ sessionId }, { caller: { env } }, { store, config }) {
    const { cwd, settings: chosen } = store.sessions.get(sessionId);
    const { settings } = config.resolve({ env, cwd, chosen });
    (await import("../../providers/preconnect.ts")).preconnect(settings, env).catch(() => {});
    return {};
  },

  async "session/update"({ sessionId, title, cwd, addDirs, settings, profile, agent }, connection, daemon) {
    const session = daemon.store.sessions.get(sessionId);
    if (profile) checkProfile(profile);
    const folder = cwd && workingFolder(cwd);
    if (folder && folder !== session.cwd) requireIdle(daemon.store, session, "change its folder");
    const { env } = connection;
    const merged = settings && daemon.config.merge({ env, cwd: session.cwd, chosen: session.settings }, settings);
    const given = {
      cwd: folder ?? session.cwd,
      settings: merged ?? session.settings,
      profile: profile ?? session.profile,
    };
    const setup = agent ? await withAgent(daemon, env, given, agent) : { settings: merged, profile };
    daemon.log.append(session.id, connection.name, {
      type: "session.updated",
      title: title && oneLine(title, 200),
      cwd: folder,
      addDirs: addDirs?.map(workingFolder),
      modeChosenBy: (settings?.mode ?? settings?.autoApprove) === undefined ? undefined : connection.role,
      settings: setup.settings,
      profile: setup.profile,
    });
    return daemon.store.sessions.info(session.id);
  },

  "session/fork": async ({ sessionId, turnId }, connection, daemon) => ({
    sessionId: await forkSession(daemon.store, daemon.store.sessions.get(sessionId), turnId, connection.caller),
  }),

  async "session/delete"({ sessionId }, { name }, { store, config, subscriptions, shells, mcpServers, watches }) {
    const keeper = store.watches.count() > 0 ? await watches.load() : undefined;
    const session = store.sessions.get(sessionId);
    const ids = store.sessions.withDescendants(session.id);
    const above = waitingAbove(store, session.id).map((parent) => parent.sessionId);
    for (const id of [...ids, ...above]) requireIdle(store, store.sessions.get(id), "delete it");
    for (const watch of ids.flatMap((id) => store.watches.list(id)))
      keeper?.end(watch, name, { cause: "removal", reason: "Its session was deleted." });
    store.transaction(() => {
      for (const id of ids) store.sessions.retire(id);
    });
    for (const id of ids) subscriptions.close(id, "The session was deleted.");
    await Promise.all(ids.map((id) => shells.end(id)));
    mcpServers.lend(session.id, {});
    await Promise.all(ids.map((id) => endProcessesOf(store, { sessionId: id })));
    for (const id of ids) removeOutputs(config.home, id);
    await store.logs.discard(ids);
    return {};
  },

  async "session/subscribe"({ sessionId, after }, connection, { store, subscriptions }) {
    const { id, seq } = store.sessions.get(sessionId);
    if (after > seq)
      throw new HearthError("InvalidParams", `after is ${after}, but the session's last event is ${seq}.`);
    return { sessionId: id, seq: await subscriptions.subscribe(id, connection, after) };
  },

  "session/unsubscribe"({ sessionId }, connection, { store, subscriptions }) {
    subscriptions.unsubscribe(store.sessions.get(sessionId).id, connection);
    return {};
  },

  "session/serveTools"({ sessionId }, connection, daemon) {
    daemon.toolServers.add(daemon.store.sessions.get(sessionId).id, connection);
    return {};
  },

  "session/serveBuffers"({ sessionId }, connection, daemon) {
    daemon.editors.add(daemon.store.sessions.get(sessionId).id, connection);
    return {};
  },
} satisfies Partial<Handlers>;

export function requireIdle({ landings }: Store, session: Session, deed: string): void {
  if (landings.holds(session.cwd))
    throw new HearthError("Busy", `The session's worktree is landing. Wait for that to end, then ${deed}.`);
  if (!session.turnId) return;
  throw new HearthError(
    "Busy",
    `The session is in a turn. Wait, or run \`hearth cancel ${session.id.slice(0, 8)}\`, then ${deed}.`,
  );
}
