import { Script } from "node:vm";

const LONGEST_MS = 500;

/**
 * Runs synchronous work whose cost somebody else chooses, such as a schema's patterns, and gives `undefined` if that
 * takes over half a second. The work is cut off anywhere, so it must change nothing outside itself.
 */
export function withinTimeLimit<Result>(work: () => Result): Result | undefined {
  const key = Symbol.for("hearth.work");
  Reflect.set(globalThis, key, work);
  try {
    return new Script('globalThis[Symbol.for("hearth.work")]()').runInThisContext({ timeout: LONGEST_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    Reflect.deleteProperty(globalThis, key);
  }
}
