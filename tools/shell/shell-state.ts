import { randomBytes } from "node:crypto";
import { normalize } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Folder } from "../folder.ts";
import { TOKEN_VARIABLE } from "../programs/process-table.ts";
import { quote, type Shell } from "../system-shell.ts";
import type { Script } from "./bash.ts";
import { REPORT_FD } from "./pipeline.ts";

/** Set anew for each command, by Hearth or by the shell. */
const NOT_CARRIED = new Set(["_", "OLDPWD", "PWD", "SHLVL", "HEARTH", "HEARTH_FOLDER", TOKEN_VARIABLE]);

/** What one `shell` call leaves to the next. No process lives in between, so none can hang. */
export interface ShellState {
  /** The working folder that it belongs to. */
  root: string;
  cwd: string;
  /** Where it differs from the client's environment; `undefined` is unset. Held in memory only. */
  variables: ReadonlyMap<string, string | undefined>;
  /** Changes with the variables, and tells nothing of their values. */
  revision: string;
}

export function freshState(root: string): ShellState {
  return { root, cwd: root, variables: new Map(), revision: "" };
}

/**
 * The command as the user and the rules see it. The comment makes it one that only its exact text can allow, so no
 * rule for `npm test` holds under another PATH or in a folder elsewhere.
 */
export function showInState(command: string, { cwd, variables, revision }: ShellState, folder: Folder): string {
  const { shown, inside } = folder.placeOf(cwd);
  return [
    variables.size > 0 && `# with ${[...variables.keys()].join(", ")} as changed earlier (${revision})`,
    !inside && "# outside the working folder",
    cwd !== folder.root && `cd ${quote(shown.replace(/^-/, "./-"))}`,
    command,
  ]
    .filter(Boolean)
    .join("\n");
}

/**
 * The shell takes on the state from its stdin, so the values are in no process list and do not reach the sandbox's
 * own program. To descriptor 3 it reports its environment before that, and its folder and environment at the end.
 * Git Bash inherits no descriptor above 2, so there the report takes stderr's pipe, and stderr joins stdout.
 */
export function scriptInState(command: string, state: ShellState, shell: Shell): Script {
  // Out of the way of the descriptors that commands open, as far as this shell can count.
  const fd = shell.name === "sh" ? 7 : REPORT_FD;
  const isWindows = shell.name === "Git Bash";
  const pwd = `${isWindows ? "command pwd -W || " : ""}command pwd -P`;
  const dump = `{ command printf '%s\\0' "$(${pwd} || echo gone)"; /usr/bin/env -0; command printf '\\0'; } >&${fd}`;
  const script = [
    isWindows ? `exec ${fd}>&2 2>&1` : `exec 2>&1 ${fd}>&3 3>&-`,
    `_hearth_report() { ${dump}; } 2>/dev/null`,
    "_hearth_report",
    "trap _hearth_report EXIT",
    'eval "$(command -p cat)"',
    "exec </dev/null",
    `eval ${quote(command)}`,
    // The command may have set a trap of its own.
    "{ _hearth_code=$?; set +x; } 2>/dev/null",
    '_hearth_report; exit "$_hearth_code"',
  ].join("; ");
  return { program: shell.program, args: [...shell.args, script], stdin: entering(state), reportOn: isWindows ? 2 : 3 };
}

/** For a line that `onTerminal` made. The state ends at a NUL, and the rest of stdin is what is typed. */
export function terminalInState(line: string, state: ShellState, { program, args }: Shell): Script {
  const script = `exec 2>&1; IFS= read -r -d '' _hearth_state; eval "$_hearth_state"; ${line}`;
  return { program, args: [...args, script], stdin: `${entering(state)}\0`, hasTerminal: true };
}

function entering({ root, cwd, variables }: ShellState): string {
  const exports = [...variables].map(([name, value]) =>
    value === undefined ? `unset ${name}` : `export ${name}=${quote(value)}`,
  );
  const enter = `cd ${quote(cwd)} || { cd ${quote(root)}; echo "The command was not run." >&2; exit 1; }`;
  return [...exports, enter].join("\n");
}

/** `undefined` if the shell did not get to report, as after `exec`. */
export function stateAfter(before: ShellState, report: string): ShellState | undefined {
  const [first, ...later] = report
    .split("\0\0")
    .slice(0, -1)
    .filter((part) => !part.startsWith("stages "))
    .map(readDump);
  const last = later.at(-1);
  if (!first || !last) return undefined;
  const variables = new Map<string, string | undefined>();
  for (const name of [...new Set([...first.env.keys(), ...last.env.keys()])].sort()) {
    const value = last.env.get(name);
    if (value !== first.env.get(name) && !NOT_CARRIED.has(name)) variables.set(name, value);
  }
  const revision = isDeepStrictEqual(variables, before.variables) ? before.revision : randomBytes(6).toString("hex");
  return { root: before.root, cwd: normalize(last.cwd), variables, revision };
}

function readDump(dump: string): { cwd: string; env: Map<string, string> } {
  const [cwd = "", ...entries] = dump.split("\0");
  const env = new Map<string, string>();
  for (const entry of entries) {
    const name = /^[A-Za-z_]\w*(?==)/.exec(entry)?.[0];
    if (name) env.set(name, entry.slice(name.length + 1));
  }
  return { cwd, env };
}
