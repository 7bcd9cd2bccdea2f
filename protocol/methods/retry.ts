import type { Method } from "./methods.ts";
import { RETRIES } from "./retry-table.ts";

/** Whether sending this call a second time cannot do a thing twice. */
export function isRepeatable(method: Method, params: object): boolean {
  const retry = RETRIES[method];
  return retry === "safe" || (retry === "withId" && "id" in params && Boolean(params.id));
}
