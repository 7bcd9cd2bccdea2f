import type { Project } from "../project.ts";
import type { Check } from "./check.ts";
import type { CheckHost } from "./host.ts";
import { syntaxCheck } from "./syntax.ts";
import { validatorsOf } from "./validator.ts";

/** All that judges a write, and all that `validate` runs. */
export async function checksOf(project: Project, host: CheckHost): Promise<Check[]> {
  return [syntaxCheck, ...(await validatorsOf(project, host))];
}
