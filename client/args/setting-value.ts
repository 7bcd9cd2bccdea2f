/** A value as typed on the command line: JSON where it is JSON, else text. Names and keys are always text. */
export function settingValue(key: string, typed: string): unknown {
  if (/(model|provider|Key|\.headers\..+)$/.test(key)) return typed;
  try {
    return JSON.parse(typed);
  } catch {
    return typed;
  }
}
