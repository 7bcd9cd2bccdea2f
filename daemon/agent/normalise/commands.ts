import { resolve } from "node:path";
import type { JsonObject } from "../../../protocol/content/content.ts";
import { quote } from "../../../tools/system-shell.ts";
import { fromText } from "./fit.ts";
import { fold } from "./names.ts";

export interface Call {
  tool: string;
  input: JsonObject;
}

const FOLDER_FIELDS = ["workdir", "cwd", "dirpath", "directory", "workingdirectory"];
const SECONDS_FIELDS = ["timeoutseconds", "timeoutsecs", "timeoutsec", "timeouts"];
/** A bare `timeout` is in milliseconds for some harnesses and in seconds for others. Nobody means less than a second. */
const LEAST_MILLISECONDS = 1000;
const PATCH_HEREDOC = /^\s*apply_?patch\s*<<\s*(['"]?)(\w+)\1\n(\*\*\* Begin Patch\n.*\n\*\*\* End Patch)\n\2\s*$/s;

/** A call of `bash` or `shell` in another harness's form. A folder becomes a `cd`, which rules and hooks then see. */
export function commandCall({ tool, input }: Call, has: (tool: string) => boolean, root?: string): Call {
  const fields = new Map(Object.entries(withTimeout(input)));
  const commandField = (input.command ?? null) === null && "cmd" in input ? "cmd" : "command";
  const given = fields.get(commandField);
  const words = wordsOf(given);
  const command = words ? scriptOf(words) : given;
  if (typeof command !== "string") return { tool, input: Object.fromEntries(fields) };
  fields.delete(commandField);

  const folderField = [...fields.keys()].find((name) => FOLDER_FIELDS.includes(fold(name))) ?? "";
  const named = fields.get(folderField);
  const isHere = typeof named === "string" && resolve(root ?? "/", named) === resolve(root ?? "/");
  if (isHere && (root || named === ".") && has("bash")) fields.delete(folderField);

  const patch = words?.length === 2 && words[0] === "apply_patch" ? words[1] : PATCH_HEREDOC.exec(command)?.[3];
  if (patch && has("apply_patch")) {
    fields.delete("timeout_ms");
    return { tool: "apply_patch", input: { ...Object.fromEntries(fields), patch } };
  }

  const isJob = [...fields].some(
    ([name, value]) => /^(runin|is)?background$/.test(fold(name)) && fromText(value) === true,
  );
  // Codex's `shell` remembers nothing between calls, like `bash` here.
  const isOneOff = words !== undefined || typeof named === "string";
  const meant = isJob ? "shell" : isOneOff ? "bash" : tool;
  const chosen = has(meant) ? meant : tool;
  const folder = fields.get(folderField);
  // In the shell that remembers, a `cd` would outlast the call.
  const moves = typeof folder === "string" && (chosen === "bash" || isJob);
  if (moves) fields.delete(folderField);
  return {
    tool: chosen,
    input: { ...Object.fromEntries(fields), command: moves ? inFolder(folder, command) : command },
  };
}

function withTimeout(input: JsonObject): JsonObject {
  const name = Object.keys(input).find((each) => ["timeout", ...SECONDS_FIELDS].includes(fold(each))) ?? "";
  const { [name]: given, ...rest } = input;
  const amount = fromText(given);
  if (typeof amount !== "number" || (input.timeout_ms ?? null) !== null) return input;
  const isSeconds = fold(name) !== "timeout" || amount < LEAST_MILLISECONDS;
  return { ...rest, timeout_ms: Math.round(isSeconds ? amount * 1000 : amount) };
}

function wordsOf(command: unknown): string[] | undefined {
  const words = fromText(command);
  return Array.isArray(words) && words.length > 0 && words.every((word) => typeof word === "string")
    ? words
    : undefined;
}

function scriptOf(words: string[]): string {
  const [program = "", flag = "", script = ""] = words;
  const isWrapped = words.length === 3 && /^(\/(usr\/)?bin\/)?(ba)?sh$/.test(program) && /^-l?c$/.test(flag);
  return isWrapped ? script : words.map(quote).join(" ");
}

/** No part of the command may run if the folder is missing. */
function inFolder(folder: string, command: string): string {
  const cd = `cd ${quote(folder.startsWith("-") ? `./${folder}` : folder)}`;
  return /[;\n&]|\|\|/.test(command.replaceAll("&&", "")) ? `${cd} || exit\n${command}` : `${cd} && ${command}`;
}
