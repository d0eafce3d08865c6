import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
} from 'yaml';
import { typeVars } from './typed-vars.ts';

const mostValues = 1_000_000;

export type Parsed =
  { value: unknown; lineOf: (path: readonly string[]) => number } | { errors: { line: number; message: string }[] };

const fixes: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  MULTIPLE_DOCS: 'Remove the `---` line.',
};

/** Parses YAML with every scalar outside `vars` left as text, for `values.ts` to read. */
export function parseYaml(text: string): Parsed {
  const lines = new LineCounter();
  const lineAt = (offset: number): number => lines.linePos(offset).line;
  const document = parseDocument(text, {
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    lineCounter: lines,
    prettyErrors: false,
    logLevel: 'silent',
    // The library's own check takes quadratic time, and does not name the key.
    uniqueKeys: false,
  });
  const flaws: YamlFault[] = document.errors.map(({ pos, message, code }) => ({
    offset: pos[0],
    message: `This is not valid YAML: ${message.split(';')[0]}. ${fixes[code] ?? 'Check the indentation, quotes and colons.'}`,
  }));
  if (flaws.length === 0) flaws.push(...structuralFlaws(document));
  if (flaws.length > 0) {
    const byLine = new Map(flaws.toReversed().map(({ offset, message }) => [lineAt(offset), message]));
    return { errors: [...byLine].map(([line, message]) => ({ line, message })).toSorted((a, b) => a.line - b.line) };
  }
  const value: unknown = document.toJS({ maxAliasCount: -1 });
  if (text.includes('vars')) typeVars(value, document);
  return { value, lineOf: (path) => lineAt(offsetOf(document, path)) };
}

interface YamlFault {
  offset: number;
  message: string;
}

/** Finds repeated keys and bad aliases, and sizes the document as expanded without expanding it. */
function structuralFlaws(document: Document): YamlFault[] {
  const flaws: YamlFault[] = [];
  const flaw = (node: unknown, message: string): void => void flaws.push({ offset: startOf(node), message });
  const anchorSizes = new Map<string, number>();
  let tooLarge: unknown;

  const measure = (node: unknown): number => {
    if (isPair(node)) return measure(node.key) + measure(node.value);
    if (!isNode(node)) return 1;
    let size = 1;
    if (isAlias(node)) {
      if (!anchorSizes.has(node.source))
        flaw(
          node,
          `The anchor &${node.source} is not defined before this line. Put text that starts with * in quotes.`,
        );
      size = anchorSizes.get(node.source) ?? 1;
    } else {
      // An alias inside its own anchor never ends.
      if (node.anchor) anchorSizes.set(node.anchor, Infinity);
      if (isCollection(node)) for (const item of node.items) size += measure(item);
      else size += Math.floor(String(node.value).length / 50);
      if (node.anchor) anchorSizes.set(node.anchor, size);
    }
    if (size > mostValues) tooLarge ??= node;
    return size;
  };
  measure(document.contents);
  if (tooLarge)
    flaw(tooLarge, `With its aliases expanded, the config holds over ${mostValues} values. Nest fewer aliases.`);

  visit(document, {
    Map(_, map) {
      const seen = new Set<unknown>();
      for (const { key } of map.items) {
        if (!isScalar(key)) flaw(key ?? map, 'A key must be plain text. Put text that starts with { or [ in quotes.');
        else if (seen.has(key.value)) flaw(key, `${String(key.value)}: This key appears twice. Keep one of them.`);
        else seen.add(key.value);
      }
    },
  });
  return flaws;
}

function startOf(node: unknown): number {
  return (isNode(node) && node.range?.[0]) || 0;
}

/** Where the last key of `path` stands or, if it is absent, the nearest key above it. */
function offsetOf(document: Document, path: readonly string[]): number {
  let offset = 0;
  let node: unknown = document.contents;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    if (node === undefined) break;
    offset = startOf(pair ? pair.key : node);
  }
  return offset;
}
