const SHORTEST_SECRET = 8;

export function hideSecrets(text: string, secrets: (string | undefined)[]): string {
  const real = secrets.filter((secret): secret is string => (secret?.length ?? 0) >= SHORTEST_SECRET);
  return real.reduce((rest, secret) => rest.replaceAll(secret, "[key]"), text);
}
