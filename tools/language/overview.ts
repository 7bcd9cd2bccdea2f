import type { Project } from "../project.ts";
import type { LanguageHost } from "./host.ts";
import { serversOf, startupOf } from "./servers.ts";

export interface ServerState {
  name: string;
  state: "running" | "installed" | "missing";
  /** The server's command, or how to install the server. */
  detail: string;
}

/** Looks for each server's program, whether or not the project is trusted, and starts none. */
export function serverStates(
  project: Project,
  host: Pick<LanguageHost, "env" | "sandbox"> & Partial<Pick<LanguageHost, "languageServers">>,
): ServerState[] {
  const env = { ...host.env, HEARTH_READ_ONLY: "" };
  return serversOf(project).map((spec) => {
    const { name, install = "" } = spec;
    const startup = startupOf(spec, { ...project, isTrusted: true }, { env, sandbox: host.sandbox });
    if (typeof startup === "string") return { name, state: "missing", detail: install };
    const state = host.languageServers?.has(startup) ? "running" : "installed";
    return { name, state, detail: [startup.program, ...startup.args].join(" ") };
  });
}
