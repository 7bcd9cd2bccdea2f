import type { Project } from "../project.ts";
import type { Check } from "./check.ts";
import { type FileCommand, fileCommands } from "./file-command.ts";
import { findingsIn } from "./findings.ts";
import type { CheckHost } from "./host.ts";

export async function validatorsOf(project: Project, host: CheckHost): Promise<Check[]> {
  const validators = (await fileCommands("validators", project, host)).map((validator) =>
    asCheck(validator, project.root),
  );
  const { hasInvalidFile, whyHeldBack } = project;
  return hasInvalidFile && whyHeldBack ? [...validators, unknownValidators(whyHeldBack)] : validators;
}

/** Stands for whatever an invalid config file was meant to run. */
function unknownValidators(reason: string): Check {
  const run: Check["run"] = async () => ({ status: "skipped", reason });
  return { name: "validators", reads: "project", appliesTo: () => true, stops: () => false, run };
}

function asCheck({ entry, appliesTo, run }: FileCommand<"validators">, root: string): Check {
  return {
    name: entry.name,
    reads: entry.persistent || entry.command.includes("{file}") ? "file" : "project",
    appliesTo,
    stops: () => !entry.warn,
    async run({ place }) {
      const result = await run(place);
      if ("skipped" in result) return { status: "skipped", reason: result.skipped };
      if (result.code === 0) return { status: "ok" };
      const output = `${result.stdout}\n${result.stderr}`.trim() || `exit code ${result.code}, with no output`;
      // All that a persistent one says is a finding, so no line may be dropped for looking less like one than another.
      const parts = entry.persistent ? output.split("\n") : [output];
      return { status: "finding", findings: parts.flatMap((part) => findingsIn(part, place.real, root)) };
    },
  };
}
