import type { Key } from 'ink';
import type { Message } from './state/state.ts';

const names: [keyof Key, string][] = [
  ['upArrow', 'up'],
  ['downArrow', 'down'],
  ['leftArrow', 'left'],
  ['rightArrow', 'right'],
  ['pageUp', 'pgup'],
  ['pageDown', 'pgdn'],
  ['home', 'home'],
  ['end', 'end'],
  ['return', 'enter'],
  ['escape', 'esc'],
  ['tab', 'tab'],
  ['backspace', 'backspace'],
  ['delete', 'backspace'],
];

/** Ink's account of some input, as the dashboard's messages. */
export function toMessages(input: string, key: Key): Message[] {
  const name = input === '\n' ? 'enter' : names.find(([flag]) => key[flag])?.[1];
  if (name) return [{ type: 'key', key: name }];
  if (key.ctrl) return [{ type: 'key', key: `ctrl-${input}` }];
  // Over a slow link, Esc and the key after it arrive as one, just as Alt and that key would.
  const before: Message[] = key.meta ? [{ type: 'key', key: 'esc' }] : [];
  if (input === '') return before;
  return [...before, /^.$/su.test(input) ? { type: 'key', key: input } : { type: 'text', text: input, pasted: false }];
}
