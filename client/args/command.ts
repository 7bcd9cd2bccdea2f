import { parseArgs } from "node:util";
import { messageOf } from "../../protocol/errors.ts";

export const EXIT = { done: 0, failed: 1, usage: 2, stopped: 3, interrupted: 130 } as const;

/** Wrong usage: the command's help is printed after the message. */
export class UsageError extends Error {}

/** What the shell offers at Tab. */
export type Completes = readonly string[] | "sessions";

export interface Flag {
  about: string;
  short?: string;
  /** Names its value in the help. A flag without one is a switch. */
  value?: string;
  /** Names a value that a switch may be given, but only after `=`, so that the next word is never taken for it. */
  optionalValue?: string;
  /** It may be given more than once. */
  repeats?: true;
  completes?: Completes;
}

export type FlagValues<Flags> = {
  [Name in keyof Flags]?: Flags[Name] extends { repeats: true }
    ? string[]
    : Flags[Name] extends { value: string }
      ? string
      : Flags[Name] extends { optionalValue: string }
        ? string | boolean
        : boolean;
};

export interface Command {
  usage: string;
  example: string;
  /** Paragraphs for `--help`. */
  details?: string;
  flags: Record<string, Flag>;
  /** For each of its words in turn. */
  completes?: Completes[];
  /** Resolves to the exit code, or to `help` or `version` if that was asked for. */
  start(args: string[]): Promise<number | "help" | "version">;
}

export interface CommandEntry {
  about: string;
  /** Followed by plain words, the name begins a prompt. The first list of `completes` tells its verbs from those. */
  beginsPrompts?: true;
  /** Each command is a chunk of its own, so a start loads only the one that runs. */
  load(): Promise<{ command: Command }>;
}

interface Definition<Flags> extends Pick<Command, "usage" | "example" | "details" | "completes"> {
  flags: Flags;
  /** The fewest and the most words that it takes. */
  words: [number, number];
  run(words: string[], flags: FlagValues<Flags>): Promise<number>;
}

export const ANY_NUMBER = Number.POSITIVE_INFINITY;

export function defineCommand<const Flags extends Record<string, Flag>>(definition: Definition<Flags>): Command {
  const {
    run,
    words: [fewest, most],
    ...description
  } = definition;
  return {
    ...description,
    async start(args) {
      const { values, positionals } = parseFlags(args, definition.flags);
      if (values.help) return "help";
      if (values.version) return "version";
      if (positionals.length < fewest) throw new UsageError("An argument is missing.");
      if (positionals.length > most)
        throw new UsageError(`Unexpected "${positionals[most]}". For a prompt, use: hearth run PROMPT`);
      return run(positionals, values as FlagValues<Flags>);
    },
  };
}

/** A flag as the help writes it, such as `--model NAME`. */
export function flagUsage(name: string, { value, optionalValue }: Flag): string {
  return `--${name}${value ? ` ${value}` : ""}${optionalValue ? `[=${optionalValue}]` : ""}`;
}

export function parseFlags(
  args: string[],
  flags: Record<string, Flag>,
): { values: Record<string, unknown>; positionals: string[] } {
  const options = Object.entries(flags).map(([name, { short, value, repeats = false }]) => [
    name,
    { type: value ? "string" : "boolean", multiple: repeats, ...(short && { short }) },
  ]);
  const given: Record<string, string> = {};
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const switched = args.map((arg, index) => {
    const [, name = "", value = ""] = /^--([\w-]+)=(.*)$/s.exec(arg) ?? [];
    if (index > end || !flags[name]?.optionalValue) return arg;
    if (!value) throw new UsageError(`--${name}= needs a ${flags[name].optionalValue}. Give one, or leave out the =.`);
    given[name] = value;
    return `--${name}`;
  });
  try {
    const { values, positionals } = parseArgs({
      args: switched,
      allowPositionals: true,
      options: { ...Object.fromEntries(options), help: { type: "boolean", short: "h" }, version: { type: "boolean" } },
    });
    return { values: { ...values, ...given }, positionals };
  } catch (error) {
    throw new UsageError(messageOf(error).replace(/ To specify a positional.*/s, ""));
  }
}
