import type { JsonObject } from "../../protocol/content/content.ts";
import { HearthError } from "../../protocol/errors.ts";
import { explainIssues } from "../../protocol/json/validation.ts";
import { COMMAND_KINDS, LONE_COMMANDS, ProjectCommands } from "../../tools/project.ts";

const checked = new WeakMap<JsonObject, ProjectCommands>();

/** The part of a config file that runs things. */
export function commandsIn(path: string, file: JsonObject): ProjectCommands {
  const known = checked.get(file);
  if (known) return known;
  const parsed = ProjectCommands.safeParse(file);
  if (!parsed.success) throw new HearthError("BadConfig", `${path} is wrong at ${explainIssues(parsed.error)}`);
  checked.set(file, parsed.data);
  return parsed.data;
}

/** Every field of every entry. A value that could pass for further lines is shown as JSON. */
export function describeCommands(commands: ProjectCommands): string[] {
  const show = (value: unknown): string =>
    typeof value === "string" && !/\p{Cc}|\s{8}/u.test(value) ? value : JSON.stringify(value);
  const listed = COMMAND_KINDS.flatMap((kind) =>
    Object.entries<object>(commands[kind]).flatMap(([name, entry]) => [
      `${kind}.${name}`,
      ...Object.entries(entry)
        .filter(([, value]) => show(value) !== "{}")
        .map(([field, value]) => `  ${field}: ${show(value)}`),
    ]),
  );
  return [...listed, ...LONE_COMMANDS.flatMap((name) => (commands[name] ? `${name}: ${show(commands[name])}` : []))];
}
