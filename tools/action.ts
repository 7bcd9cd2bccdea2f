import { hash } from "node:crypto";
import type { Level } from "../protocol/content/content.ts";
import type { Place } from "./folder.ts";

/** What is about to be done, for the gate to judge and a person to see. */
export interface Action {
  tool: string;
  level: Level;
  summary: string;
  /** An approval holds for this value alone. */
  fingerprint: string;
  command?: string;
  diff?: string;
  /** Present if `diff` leaves something out. */
  wholeDiff?: string;
  /** The host to be fetched from, with its port unless that is the default. */
  host?: string;
  /** The files to be written that lie, or may also lie, outside the working folder. */
  outside: string[];
  /** The tools that rules judge it by, where that is not just `tool`. */
  tools?: string[];
  /** The places to be read that a rule restricts. */
  reads?: Place[];
  writes?: Place[];
  sandboxed?: boolean;
  /** A text is why this is asked about in every mode and whatever the rules allow. `true`: the user has consented beforehand. */
  consent?: string | true;
  /** For a command that would otherwise be asked about or refused. After a success, it runs as it was proved. */
  proveReadOnly?(): Promise<boolean>;
}

export function fetchAction(tool: string, summary: string, url: URL): Action {
  return { tool, level: "exec", summary, host: url.host, fingerprint: hash("sha256", url.href), outside: [] };
}
