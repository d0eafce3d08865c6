/**
 * Splits a line that no shell has read. Quotes keep spaces, and a backslash is a backslash. A line may be half typed, so a
 * quote that is never closed is dropped. An apostrophe between letters stays.
 */
export function splitWords(line: string): string[] {
  const words = line.match(/(?:\p{L}'(?=\p{L})|"[^"]*"|'[^']*'|\S)+/gu) ?? [];
  return words.flatMap((word) => {
    const bare = word.replace(/(\p{L}'(?=\p{L}))|"([^"]*)"|'([^']*)'|["']/gu, '$1$2$3');
    return word.length === 1 && bare === '' ? [] : [bare];
  });
}

/** The reverse of `splitWords`. */
export function joinWords(words: readonly string[]): string {
  return words.map((word) => (/^[^\s"']+$/.test(word) ? word : `"${word.replaceAll('"', `"'"'"`)}"`)).join(' ');
}
