/** What a file holds that is meant as an agent, not yet validated, or why the file could not be read. */
export type Found = { path: string; value: object; unused?: string[] } | { path: string; problem: string };

const FIELDS = ["id", "name", "description", "systemPrompt", "toolNames"];

/** Tells a definition, even a faulty one, from the shared parts and other notes that lie beside it. */
export function looksLikeAgent(value: unknown, isExpected: boolean): value is object {
  if (typeof value !== "object" || value === null) return false;
  return FIELDS.filter((field) => field in value).length >= (isExpected ? 1 : 3);
}
