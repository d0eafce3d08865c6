import { quote } from 'shlex';

/** A command for the login's shell that runs `words` as root, and fails rather than ask for a password. */
export function rootCommand(words: readonly string[]): string {
  return `$([ "$(id -u)" = 0 ] || echo sudo -n) ${words.map(quote).join(' ')}`;
}
