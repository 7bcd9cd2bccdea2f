/** JSON with each half surrogate replaced. Providers reject those, so none may reach the log or a prefix. */
export function wellFormedJson(value: unknown): string {
  const json = JSON.stringify(value);
  // JSON.stringify writes whole pairs as they are, so every escaped surrogate is a lone one.
  return json.includes("\\ud")
    ? json.replace(/(\\\\)|\\ud[89a-f]\w\w/g, (_, backslash) => backslash ?? "\ufffd")
    : json;
}
