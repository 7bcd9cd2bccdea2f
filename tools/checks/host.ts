import type { CommandHost } from "../programs/host.ts";
import type { WarmPrograms } from "../programs/warm.ts";
import type { ProjectHost } from "../tool.ts";
import type { ValidatorProcess } from "./validator-process.ts";
/** For running a project's validators and formatters. */
export interface CheckHost extends CommandHost, ProjectHost {
  validatorProcesses: WarmPrograms<ValidatorProcess>;
}
