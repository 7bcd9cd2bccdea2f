/** The steps of a key such as `forges.git.example.kind`, where the host has dots of its own. Nothing for other keys. */
export function hostPathOf(key: string): string[] | undefined {
  return (/^(forges)\.(.+)\.(kind|apiURL|tokenVariable)$/.exec(key) ?? /^(forges|forgeTokens)\.(.+)/.exec(key))?.slice(
    1,
  );
}
