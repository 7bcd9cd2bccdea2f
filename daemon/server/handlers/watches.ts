import { HearthError } from "../../../protocol/errors.ts";
import { infoOfWatch, type Watch } from "../../store/watches.ts";
import type { Connection } from "../connection/connection.ts";
import type { Daemon, Handlers } from "../requests/handler.ts";
import { requireUser, visibleAmong } from "../requests/rights.ts";
import { workingFolder } from "../requests/working-folder.ts";

export const watchHandlers = {
  async "watch/add"({ sessionId, settings, ...order }, { caller }, { store, watches }) {
    return (await watches.load()).add(store.sessions.get(sessionId), order, { caller, settings });
  },

  "watch/list": ({ sessionId }, connection, { store }) => ({
    watches: visibleAmong(connection, store, store.watches.list(sessionId && store.sessions.get(sessionId).id)).map(
      infoOfWatch,
    ),
  }),

  async "watch/remove"({ watchId }, connection, daemon) {
    const watches = await daemon.watches.load();
    const watch = visibleWatch(watchId, connection, daemon);
    if (watch.terms.caller.role === "user") requireUser(connection, "remove a watch of the user's");
    watches.end(watch, connection.name, { cause: "removal", reason: `It was removed by ${connection.name}.` });
    return infoOfWatch(watch);
  },

  async "watch/wait"({ cwd, watchId, on, timeoutSeconds }, connection, daemon) {
    const { happening, nextFiring, within } = await import("../../automation/wait.ts");
    const { toolSignal, caller } = connection;
    if (on && !watchId)
      return within(timeoutSeconds, toolSignal, (signal) => happening(on, workingFolder(cwd), caller, signal));
    if (on || !watchId) throw new HearthError("InvalidParams", "Give either watchId or on.");
    const watches = await daemon.watches.load();
    const { id } = visibleWatch(watchId, connection, daemon);
    return within(timeoutSeconds, toolSignal, (signal) => nextFiring(watches, id, signal));
  },
} satisfies Partial<Handlers>;

function visibleWatch(watchId: string, connection: Connection, { store }: Daemon): Watch {
  const watch = store.watches.get(watchId);
  if (visibleAmong(connection, store, [watch]).length === 0) requireUser(connection, "look outside its project");
  return watch;
}
