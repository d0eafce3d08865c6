import { splitWords } from '@muster/core';

/** Undoes what Slack and phones do to a command line. `isName` tells whether a word is right as it was typed. */
export function wordsOf(text: string, isName: (word: string) => boolean): string[] {
  const plain = text
    .replace(/<[^<>|]*\|[#@]?([^<>]*)>/g, '$1')
    .replace(/<(?:https?:\/\/|mailto:|tel:)([^<>]*)>/g, '$1')
    .replace(/&(lt|gt|amp);/g, (_, name) => (name === 'lt' ? '<' : name === 'gt' ? '>' : '&'))
    .normalize('NFKC')
    .replace(/[`*‘’‚“”„«»\p{Cf}]/gu, '')
    .replace(/(?<=^|\s)[–—]+-?(?=\w\w)/g, '--')
    .replace(/[\p{Pd}−]/gu, '-')
    .replace(/\s*=\s*/g, '=')
    .replace(/\.\s*$/, '');
  const [first, ...rest] = splitWords(plain);
  return first === undefined ? [] : [isName(first) ? first : first.toLowerCase(), ...rest];
}
