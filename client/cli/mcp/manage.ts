import { EXIT, type FlagValues, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { serverLines } from "../../args/mcp-listing.ts";
import { typedPath } from "../../args/typed-path.ts";
import { printableLine } from "../../display/printable.ts";
import type { Params } from "../../sdk/index.ts";
import { note, print, printJson } from "../io/output.ts";
import { type FLAGS, refuseOthers } from "./flags.ts";

type Flags = FlagValues<typeof FLAGS>;
type Order = { cwd: string; name: string };
type Verb = (order: Order, flags: Flags, rest: string[]) => Promise<void>;

const NEEDS_TRUST = "The project's commands have changed, and wait for: hearth trust";

const VERBS: Record<string, { flags: (keyof Flags)[]; run: Verb }> = {
  add: { flags: ["scope", "transport", "env", "header"], run: add },
  list: { flags: ["json"], run: list },
  get: { flags: ["json"], run: list },
  remove: { flags: ["scope"], run: remove },
  login: { flags: ["client-id", "client-secret", "callback-port"], run: login },
  logout: { flags: [], run: logout },
};

export async function manage([word = "", name = "", ...rest]: string[], flags: Flags): Promise<number> {
  const verb = Object.hasOwn(VERBS, word) ? VERBS[word] : undefined;
  if (!verb) throw new UsageError(`Unexpected "${word}". Give one of ${Object.keys(VERBS).join(", ")}, or nothing.`);
  refuseOthers(flags, verb.flags, `hearth mcp ${word}`);
  if (!name && word !== "list") throw new UsageError("The server's name is missing.");
  if (rest.length > 0 && word !== "add") throw new UsageError(`Unexpected "${rest[0]}".`);
  await verb.run({ cwd: typedPath(flags.cwd ?? "."), name }, flags, rest);
  return EXIT.done;
}

async function add(order: Order, flags: Flags, rest: string[]): Promise<void> {
  const [scope, server] = [scopeOf(flags) ?? "user", entryOf(rest, flags)];
  const { path } = await withHearth((hearth) => hearth.call("mcp/add", { ...order, scope, server }));
  note(`Added ${order.name} to ${printableLine(path)}.`);
  note(scope === "project" ? NEEDS_TRUST : "`hearth mcp list` checks that it connects.");
}

async function remove(order: Order, flags: Flags): Promise<void> {
  const given = scopeOf(flags);
  const { path, scope } = await withHearth((hearth) => hearth.call("mcp/remove", { ...order, scope: given }));
  note(`Removed ${order.name} from ${printableLine(path)}.`);
  if (scope === "project") note(NEEDS_TRUST);
}

async function list({ cwd, name }: Order, { json }: Flags): Promise<void> {
  const survey = await withHearth((hearth) => hearth.call("mcp/list", { cwd, name: name || undefined }));
  if (json) printJson(survey);
  else print(serverLines(survey, name !== "").join("\n"));
}

async function login(order: Order, flags: Flags): Promise<void> {
  const { "client-id": clientId, "client-secret": hasSecret, "callback-port": port = "0" } = flags;
  if (!/^\d+$/.test(port) || Number(port) > 65_535) throw new UsageError("--callback-port takes a port's number.");
  const clientSecret = hasSecret ? process.env.MCP_CLIENT_SECRET : undefined;
  if (hasSecret && !(clientSecret && clientId))
    throw new UsageError("--client-secret needs --client-id, and the secret in MCP_CLIENT_SECRET.");
  const { signIn } = await import("./login.ts");
  await withHearth((hearth) => signIn(hearth, { ...order, clientId, clientSecret }, Number(port)));
  note(`Signed in to ${order.name}.`);
}

async function logout(order: Order): Promise<void> {
  const { wasSignedIn } = await withHearth((hearth) => hearth.call("mcp/logout", order));
  note(`${wasSignedIn ? "Signed out of" : "You were not signed in to"} ${order.name}.`);
}

function scopeOf({ scope }: Flags): "user" | "project" | undefined {
  if (scope === undefined || scope === "user" || scope === "project") return scope;
  throw new UsageError(`There is no scope ${scope}. Give user, for all your projects, or project, for .mcp.json.`);
}

function entryOf([first, ...args]: string[], { transport, env, header }: Flags): Params<"mcp/add">["server"] {
  if (!first) throw new UsageError("Give the server's URL, or its command after --.");
  const isUrl = /^https?:\/\//i.test(first);
  const type = transport ?? (isUrl ? "http" : "stdio");
  if (type === "stdio") {
    if (header) throw new UsageError("--header is for a server with a URL. A program takes --env.");
    return { type, command: first, args, env: pairsOf(env, "=", "--env takes NAME=VALUE.") };
  }
  if (type !== "http" && type !== "sse") throw new UsageError("--transport takes stdio, http or sse.");
  if ((!isUrl && !first.startsWith("$")) || args.length > 0) throw new UsageError("Give one http or https URL.");
  if (env) throw new UsageError("--env is for a program. A server with a URL takes --header.");
  return { type, url: first, headers: pairsOf(header, ":", '--header takes "Name: value".') };
}

function pairsOf(given: string[] | undefined, mark: string, usage: string): Record<string, string> {
  const pairs = (given ?? []).map((pair) => {
    const at = pair.indexOf(mark);
    if (at < 1) throw new UsageError(usage);
    return [pair.slice(0, at).trim(), pair.slice(at + 1).trimStart()];
  });
  return Object.fromEntries(pairs);
}
