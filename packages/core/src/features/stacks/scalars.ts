import { isCollection, parse, parseDocument, visit } from 'yaml';
import type { Marked, Placeholder } from './placeholders.ts';

/** A string, word or block of a marked template, with a placeholder in it. */
export interface Scalar {
  start: number;
  end: number;
  /** Whether this value would be read as more than text here. Never so between quotes or in a block. */
  breaks(site: Placeholder, value: string): boolean;
  /** Its new source. Values are escaped, so even one that `breaks` stays text. */
  write(valueOf: (site: Placeholder) => string): string;
}

/** In the order of the text. */
export function scalarsOf(marked: Marked): Scalar[] {
  return /^\s*[{/]/.test(marked.text) ? jsonScalars(marked) : yamlScalars(marked);
}

/** Valid in JSON and in YAML, which forbids more characters, and takes some of them for line ends. */
function quote(text: string): string {
  return JSON.stringify(text).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** No JSON parser reads a bare word, so the text is cut into comments, strings and words here. */
function jsonScalars(marked: Marked): Scalar[] {
  const tokens =
    /\/\/.*|\/\*[^]*?(?:\*\/|$)|("[^"\\]*(?:\\[^][^"\\]*)*"?)|((?:[^\s,:[\]{}"/]|\/(?![/*]))+)(?=(\s*:)?)/g;
  return [...marked.text.matchAll(tokens)].flatMap(({ 0: token, 1: string, 2: word, 3: colon, index }): Scalar[] => {
    if (marked.within(string ?? word ?? '').length === 0) return [];
    const place = { start: index, end: index + token.length };
    const inString: Scalar['write'] = (valueOf) => marked.replace(token, (site) => quote(valueOf(site)).slice(1, -1));
    if (string) return [{ ...place, breaks: () => false, write: inString }];
    const write: Scalar['write'] = (valueOf) => {
      const text = marked.replace(token, valueOf);
      return !colon && /^(true|false|-?(0|[1-9]\d{0,14})(\.\d+)?)$/.test(text) ? text : quote(text);
    };
    return [{ ...place, breaks: (_, value) => /["{}[\],\r\n]/.test(value), write }];
  });
}

/** CloudFormation reads YAML 1.1, where `no`, `007` and `1:30` are not what they say. */
function readsAsWritten(text: string): boolean {
  if (!/^(\w|-\d|\/)[\w ./@+=-]*$/.test(text)) return false;
  return (['1.1', '1.2'] as const).every((version) => {
    const read: unknown = parse(text, { version, logLevel: 'silent' });
    return ['string', 'number', 'boolean'].includes(typeof read) && String(read) === text;
  });
}

function yamlScalars(marked: Marked): Scalar[] {
  const scalars: Scalar[] = [];
  visit(parseDocument(marked.text, { schema: 'failsafe', uniqueKeys: false }), {
    Scalar(_, { source: content = '', range, type }, parents) {
      const sites = marked.within(content);
      if (!range || sites.length === 0) return;
      const [start, end] = range;
      const source = marked.text.slice(start, end);
      const inFlow = parents.some((parent) => isCollection(parent) && parent.flow);
      const breaks: Scalar['breaks'] = ({ mark }, value) =>
        type === 'PLAIN' &&
        (/[\r\n]|:\s|\s#/.test(value) ||
          (inFlow && /[,[\]{}]/.test(value)) ||
          (content.startsWith(mark) && /^\s*([[{#'"]|[!&*][\w!<]|[-?]\s)/.test(value)));
      const write: Scalar['write'] = (valueOf) => {
        const text = marked.replace(content, valueOf);
        const fits =
          type === 'PLAIN'
            ? readsAsWritten(text)
            : sites.every((site) => /^(?! )[\w ./:@+=,%-]+(?<! )$/.test(valueOf(site)));
        if (fits) return marked.replace(source, (site) => (sites.includes(site) ? valueOf(site) : `%${site.key}%`));
        // A block's lines are made up for, so that the lines that a cloud's errors name are still the file's.
        return quote(text) + (type?.startsWith('BLOCK') ? source.replace(/[^\n]/g, '') : '');
      };
      scalars.push({ start, end, breaks, write });
    },
  });
  return scalars;
}

/** The template's text with these values. What is left of the marks is in comments, and goes back to how it was. */
export function writeScalars(
  marked: Marked,
  scalars: readonly Scalar[],
  valueOf: (site: Placeholder) => string,
): string {
  const between = (start: number, end?: number): string =>
    marked.replace(marked.text.slice(start, end), ({ key }) => `%${key}%`);
  const parts = scalars.map(
    (scalar, index) => between(scalars[index - 1]?.end ?? 0, scalar.start) + scalar.write(valueOf),
  );
  return parts.join('') + between(scalars.at(-1)?.end ?? 0);
}
