/** A copy of a request's body without the fields at these dotted paths. A step through a list applies to each item. */
export function withoutFields<Body extends object>(body: Body, paths: readonly string[] = []): Body {
  return paths.reduce((rest, path) => without(rest, path.split(".")) as Body, body);
}

function without(value: unknown, [step = "", ...below]: string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => without(item, [step, ...below]));
  if (typeof value !== "object" || value === null || !(step in value)) return value;
  const { [step]: inner, ...rest } = value as Record<string, unknown>;
  return below.length === 0 ? rest : { ...value, [step]: without(inner, below) };
}
