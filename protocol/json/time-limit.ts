import { Script } from "node:vm";

const LONGEST_MS = 500;

/**
 * Runs synchronous work whose cost somebody else chooses, such as a schema's patterns, and gives `undefined` if that
 * takes over half a second. The work is cut off anywhere, so it must change nothing outside itself.
 */
export function withinTimeLimit<Result>(work: () => Result, mayRepeat = true): Result | undefined {
  const key = Symbol.for("hearth.work");
  Reflect.set(globalThis, key, work);
  const before = process.cpuUsage();
  try {
    return new Script('globalThis[Symbol.for("hearth.work")]()').runInThisContext({ timeout: LONGEST_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    // The time may have passed while the machine slept, or ran other programs.
    const { user, system } = process.cpuUsage(before);
    return mayRepeat && (user + system) / 1000 < LONGEST_MS / 10 ? withinTimeLimit(work, false) : undefined;
  } finally {
    Reflect.deleteProperty(globalThis, key);
  }
}
