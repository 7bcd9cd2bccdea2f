import { type ParseArgsConfig, parseArgs } from "node:util";
import type { JsonObject } from "../../protocol/content/content.ts";

/** A call of one of our tools that does another program's job, provided that `path` is what it `needs`. */
export interface StandIn {
  tool: string;
  /** The path as the other program was given it. */
  path: string;
  needs: "file" | "folder" | "file or folder" | "file or nothing" | "repository" | "github" | "gitlab";
  /** Without `path`. */
  input?: JsonObject;
}

/** Gives nothing, or throws, if a command's arguments ask for more than our tools can do. */
export type Translation = (args: string[]) => StandIn[] | undefined;

type Options = NonNullable<ParseArgsConfig["options"]>;

export interface Flags {
  has(name: string): boolean;
  value(name: string): string | undefined;
  count(name: string): number | undefined;
  words: string[];
}

/** `known` is such as `i,ignore-case C,context= include=`, where `=` takes a value. Any other flag throws. */
export function readFlags(args: string[], known: string): Flags {
  const options: Options = {};
  for (const flag of known.split(" ").filter(Boolean)) {
    const [first = "", long = first] = flag.replace("=", "").split(",");
    const type = flag.endsWith("=") ? "string" : "boolean";
    options[long] = { type, multiple: true, ...(first.length === 1 && { short: first }) };
  }
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (positionals.includes("-")) throw new Error("It reads stdin.");
  const value = (name: string): string | undefined => {
    const [given, again] = [values[name] ?? []].flat();
    if (again !== undefined) throw new Error(`It has --${name} twice.`);
    return given?.toString();
  };
  return {
    has: (name) => name in values,
    value,
    count(name) {
      const text = value(name);
      if (text !== undefined && !/^[1-9]\d{0,8}$/.test(text)) throw new Error(`${text} is no plain count.`);
      return text === undefined ? undefined : Number(text);
    },
    words: positionals,
  };
}

/** Turns a leading `-20` into `-n20`. */
export function withCountFlag(args: string[]): string[] {
  return args.map((arg, index) => (args[index - 1] === "-n" ? arg : arg.replace(/^-(?=\d+$)/, "-n")));
}
