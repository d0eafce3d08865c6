/** Takes secrets out of what a cloud says, as they were given or as JSON, a URL or base64 would spell them. */
export function blankSecrets(text: string, secrets: readonly string[]): string {
  const spellings = secrets.flatMap((secret) => [
    secret,
    secret.trim(),
    JSON.stringify(secret).slice(1, -1),
    new URLSearchParams({ '': secret }).toString().slice(1),
    Buffer.from(secret).toString('base64'),
  ]);
  // The longest goes first, since one secret may hold another.
  return spellings
    .filter((spelling) => spelling !== '')
    .toSorted((a, b) => b.length - a.length)
    .reduce((rest, spelling) => rest.replaceAll(spelling, '****'), text);
}
