import type { Sandbox } from "../sandbox/sandbox.ts";
import type { ToolHost } from "../tool.ts";
import type { SavedOutputs } from "./output/model-output.ts";
import type { ProcessLedger } from "./processes.ts";
/** For tools that start programs. */
export interface CommandHost extends ToolHost {
  processes: ProcessLedger;
  /** If set, `launch` confines every program with this sandbox. */
  sandbox?: Sandbox;
  /** Set in a session. */
  savedOutputs?: SavedOutputs;
}

/** For tools that run a command which the user may watch and undo. */
export interface ShellHost extends CommandHost {
  /** Lets the host see what a command changes, so that the change can be undone. */
  aroundCommand<Outcome>(command: string, run: () => Promise<Outcome>): Promise<Outcome>;
  /** Live output of a running command, for whoever is watching. */
  onOutput(text: string): void;
}
