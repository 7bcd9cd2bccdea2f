const FAMILY = "(?<family>[a-z]+)";
const VERSION = String.raw`(?<major>\d{1,2})(?:[-.](?<minor>\d))?(?![\da-z])`;
/** Up to Claude 3.7 the version came first, and some gateways still put it there. */
const SPELLINGS = [new RegExp(`claude-${FAMILY}-${VERSION}`), new RegExp(`claude-${VERSION}-${FAMILY}`)];

/**
 * Anthropic's own name for a Claude model, without a date, however a gateway or a cloud spells it:
 * `us.anthropic.claude-haiku-4-5-20251001-v1:0` is `claude-haiku-4-5`. Any other name comes back as it is.
 */
export function claudeName(model: string): string {
  const parts = SPELLINGS.map((spelling) => spelling.exec(model.toLowerCase())?.groups).find(Boolean);
  if (!parts) return model;
  const { family, major, minor } = parts;
  const version = minor && minor !== "0" ? `${major}-${minor}` : major;
  return Number(major) < 4 ? `claude-${version}-${family}` : `claude-${family}-${version}`;
}
