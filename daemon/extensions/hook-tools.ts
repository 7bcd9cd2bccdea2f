import type { Project } from "../../tools/project.ts";
import { isToolName } from "../agent/tools/toolbox.ts";

/** A hook that names no real tool never runs, while its owner takes it for a guard. `more` are a session's own tools. */
export function unknownHookTools({ hooks, ops }: Project, more: string[] = []): string[] {
  const isKnown = (name: string): boolean =>
    isToolName(name) || more.includes(name) || ops.some((op) => op.name === name);
  return hooks.flatMap(({ name, source, tools = [] }) =>
    tools
      .filter((tool) => !isKnown(tool))
      .map(
        (tool) =>
          `The hook ${name} (${source}) waits for ${tool}, which is no tool here. Use names such as bash and edit_file.`,
      ),
  );
}
