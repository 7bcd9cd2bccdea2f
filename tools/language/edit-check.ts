import { existsSync } from "node:fs";
import type { Check, Finding } from "../checks/check.ts";
import type { FileChange } from "../file-change.ts";
import type { Place } from "../folder.ts";
import type { Project } from "../project.ts";
import type { ServerSpec } from "./built-in-servers.ts";
import { consult, Skipped } from "./consult.ts";
import type { LanguageHost } from "./host.ts";
import type { LanguageServer } from "./language-server.ts";
import { problemsIn } from "./problems.ts";
import { serverOf, serversOf, startupOf } from "./servers.ts";

const MOST_NEIGHBOURS = 5;

/** A check for each running server that reads some of the changed files. A write starts none. */
export function languageChecks(changes: FileChange[], project: Project, host: LanguageHost): Check[] {
  return serversOf(project).flatMap((spec) => {
    const places = changes.map(({ place }) => place).filter(({ real }) => serverOf(real, project)?.name === spec.name);
    const startup = places.length > 0 && startupOf(spec, project, host);
    return typeof startup === "object" && host.languageServers.has(startup) ? checkWith(spec, places, host) : [];
  });
}

function checkWith(spec: ServerSpec, changed: Place[], host: LanguageHost): Check {
  const isChanged = (path: string): boolean => changed.some(({ real }) => real === path);
  /** Other files that the session works on, which the change may break. The same ones before and after. */
  let neighbours: Place[] | undefined;
  const examine = async (server: LanguageServer): Promise<Finding[]> => {
    neighbours ??= [...server.files.keys()]
      .filter((real) => !isChanged(real) && host.seen.get(real) !== undefined && host.folder.admits(real))
      .slice(-MOST_NEIGHBOURS)
      .map((real) => host.folder.placeOf(real));
    const findings: Finding[] = [];
    for (const place of [...changed, ...neighbours].filter(({ real }) => existsSync(real))) {
      findings.push(...(await problemsIn(place, server)));
    }
    return findings;
  };
  return {
    name: spec.name,
    reads: "project",
    hidesOld: true,
    appliesTo: ({ real }) => isChanged(real),
    // Work across several files passes through states that do not compile.
    stops: () => false,
    async run() {
      const patience = AbortSignal.timeout(Math.ceil(spec.waitSeconds * 1000));
      try {
        const findings = await consult(spec, host, examine, { signal: AbortSignal.any([host.signal, patience]) });
        return findings.length > 0 ? { status: "finding", findings } : { status: "ok" };
      } catch (error) {
        host.signal.throwIfAborted();
        if (error instanceof Skipped) return { status: "skipped", reason: error.reason };
        if (!patience.aborted) throw error;
        return {
          status: "skipped",
          reason: `the diagnostics were not ready in ${spec.waitSeconds} s; diag waits for them`,
        };
      }
    },
  };
}
