import { join } from "node:path";
import { messageOf } from "../../protocol/errors.ts";
import type { Folder } from "../folder.ts";
import { ripgrep } from "../search/ripgrep.ts";
import { ToolError } from "../tool.ts";
import type { ServerSpec } from "./built-in-servers.ts";
import type { LanguageHost } from "./host.ts";
import type { LanguageServer, Staged } from "./language-server.ts";
import { startupOf } from "./servers.ts";

const MOST_MENTIONS = 500;

/** The server could not be asked, or did not answer. */
export class Skipped extends ToolError {
  constructor(
    server: ServerSpec,
    readonly reason: string,
  ) {
    super(`[${server.name}: skipped: ${reason}]`);
  }
}

/** Runs `work` alone with the project's server, once that knows the files as they are now. */
export async function consult<Result>(
  spec: ServerSpec,
  host: LanguageHost,
  work: (server: LanguageServer) => Promise<Result>,
  { staged = new Map(), signal = host.signal }: { staged?: Staged; signal?: AbortSignal } = {},
): Promise<Result> {
  const project = host.project();
  const startup = startupOf(spec, project, host);
  if (typeof startup === "string") throw new Skipped(spec, startup);
  let isUp = false;
  try {
    return await host.languageServers.use({ startup, signal, timeoutSeconds: spec.timeoutSeconds }, async (server) => {
      await server.catchUp(spec, project.root, host, staged);
      isUp = true;
      return work(server);
    });
  } catch (error) {
    signal.throwIfAborted();
    const advice = isUp || !spec.install ? "" : `. To install it afresh: ${spec.install}`;
    throw new Skipped(spec, messageOf(error) + advice);
  }
}

/** On the user's deny list, as opposed to merely outside the working folder. */
export function isDenied(real: string, folder: Folder): boolean {
  return folder.refusal({ ...folder.placeOf(real), inside: true }) !== undefined;
}

/** The project's files in these servers' languages that hold a text. `flags` are ripgrep's. */
export async function filesMentioning(
  text: string,
  flags: string[],
  specs: ServerSpec[],
  host: LanguageHost,
): Promise<string[]> {
  const { root } = host.project();
  const types = specs.flatMap(({ extensions }) => Object.keys(extensions).map((end) => `--type-add=served:*${end}`));
  const args = ["-l0F", ...flags, ...types, "--type=served", "-e", text, "."];
  const paths: string[] = [];
  await ripgrep({ cwd: root, args, separator: "\0", onRecord: (path) => paths.push(join(root, path)) > 0 }, host);
  return paths.filter((real) => !isDenied(real, host.folder)).sort();
}

/** A server that has just started, or that loads projects on demand, searches only the files that it has met. */
export async function openAll(paths: string[], server: LanguageServer): Promise<string[]> {
  for (const real of paths.slice(0, MOST_MENTIONS)) await server.open(real);
  return paths.length > MOST_MENTIONS
    ? [`[Over ${MOST_MENTIONS} files hold this name, so the server may have missed some.]`]
    : [];
}
