// What an agent may do and see. The method table declares it, and `dispatch` enforces it before any handler runs.
import { HearthError } from "../../../protocol/errors.ts";
import type { Confinement } from "../../../protocol/methods/entry.ts";
import { tighter } from "../../../protocol/settings/permissions.ts";
import { PROJECT_KEYS, type SessionSettings } from "../../../protocol/settings/settings.ts";
import { contains, realPathOf } from "../../../tools/folder.ts";
import { checkoutOf } from "../../config/files/checkout.ts";
import type { Store } from "../../store/store.ts";
import type { Connection } from "../connection/connection.ts";
import type { Daemon } from "./handler.ts";
import { requireAbsolute, workingFolder } from "./working-folder.ts";

interface Place {
  cwd: string;
  settings?: SessionSettings;
}

export function requireUser(connection: Connection, deed: string): void {
  if (connection.role === "user") return;
  throw new HearthError("Forbidden", `An agent may not ${deed}. Ask the user to do it in their own terminal.`);
}

/** Holds an agent's validated params to a method's entry. Settings are judged for the last place that the entry names. */
export function confine(
  connection: Connection,
  daemon: Daemon,
  confinements: Record<string, Confinement>,
  params: Record<string, unknown>,
): void {
  if (connection.role === "user") return;
  let place: Place | undefined;
  let settings: SessionSettings | undefined;
  for (const [name, confinement] of Object.entries(confinements)) {
    const given = name.split(".").reduce<unknown>((within, key) => Object(within)[key], params);
    if (given === undefined) continue;
    if (typeof confinement === "object") {
      const { value = given, unless, mayNot } = confinement;
      if (value === given && unless !== given) requireUser(connection, mayNot);
    } else if (confinement === "settings") settings = given as SessionSettings;
    else {
      place = placeOf(daemon.store, confinement, String(given));
      // An agent that came with no folder is kept in the first one that it uses.
      connection.confinedTo ??= place.cwd;
      const own = connection.confinedTo;
      if (confinement === "ownFolder" || confinement === "ownSession") {
        if (!contains(own, place.cwd)) requireUser(connection, `work outside ${own}`);
      } else if (!sightOf(connection)(place.cwd)) requireUser(connection, `look outside the project of ${own}`);
    }
  }
  if (settings) checkSettings(connection, daemon, place, settings);
}

/** For a listing: those of the folders that an agent may see, or `undefined` for the user, who sees all. */
export function visibleFolders(connection: Connection, all: () => string[]): string[] | undefined {
  return connection.role === "user" ? undefined : all().filter(sightOf(connection));
}

/** For a listing: the items whose session this connection may see. */
export function visibleAmong<Item extends { sessionId: string }>(
  connection: Connection,
  { sessions }: Store,
  items: Item[],
): Item[] {
  if (connection.role === "user") return items;
  const sees = sightOf(connection);
  const folders = new Map(sessions.places().map(({ id, cwd }) => [id, cwd]));
  return items.filter(({ sessionId }) => {
    const folder = folders.get(sessionId);
    return folder !== undefined && sees(folder);
  });
}

/** An agent sees what lies in its folder, and the rest of that folder's project. With no folder yet, it sees nothing. */
function sightOf({ confinedTo }: Connection): (folder: string) => boolean {
  if (confinedTo === undefined) return () => false;
  const { project } = checkoutOf(confinedTo);
  return (folder) => contains(confinedTo, folder) || checkoutOf(folder).project === project;
}

function placeOf({ sessions }: Store, confinement: Confinement, given: string): Place {
  if (confinement === "ownSession" || confinement === "projectSession") return sessions.get(given);
  if (confinement === "ownFolder") return { cwd: workingFolder(given) };
  requireAbsolute(given);
  return { cwd: realPathOf(given) };
}

/** An agent may choose what an untrusted project may, and no more. It may tighten the mode that holds there. */
function checkSettings(
  connection: Connection,
  { config }: Daemon,
  place: Place | undefined,
  { mode, ...settings }: SessionSettings,
): void {
  const harmless: readonly string[] = PROJECT_KEYS;
  const risky = Object.entries(settings).find(([key, value]) => value !== false && !harmless.includes(key));
  if (risky) requireUser(connection, `set ${risky[0]}`);
  if (settings.sandbox === false) requireUser(connection, "switch the sandbox off");
  const scope = { env: connection.env, cwd: place?.cwd, chosen: place?.settings };
  if (mode && tighter(mode, config.resolve(scope).settings.mode) !== mode) requireUser(connection, "loosen the mode");
}
