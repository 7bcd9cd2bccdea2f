import type { Result } from "./methods.ts";

export type FoundServer = Result<"providers/find">["servers"][number];

const MOST_NAMED = 12;

export function describeServer({ label, address, models }: FoundServer): string {
  return `${label} at ${address} has ${describeModels(models)}`;
}

export function describeModels(models: FoundServer["models"]): string {
  const names = models
    .slice(0, MOST_NAMED)
    .map(({ name, hasTools, isRemote }) => name + (isRemote ? " (cloud)" : hasTools === false ? " (no tools)" : ""));
  const more = models.length > MOST_NAMED ? ` and ${models.length - MOST_NAMED} more` : "";
  return names.join(", ") + more || "no models";
}
