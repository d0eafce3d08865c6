import { getNodeValue, parseTree, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { MusterError } from '../../../base/errors.ts';
import type { TemplateDialect } from '../../../cloud/stacks.ts';
import { notCloudFormation, parametersOf } from './template.ts';

const commentsAndStrings = /\/\/.*|\/\*[^]*?(?:\*\/|$)|"[^"\\]*(?:\\[^][^"\\]*)*"?/g;

/** ARM lets a string hold tabs and line ends. They are escaped, and the line ends put after it to keep the count. */
function withOneLineStrings(text: string): string {
  return text.replace(commentsAndStrings, (token) => {
    if (!token.startsWith('"')) return token;
    return token.replace(/[\t\r\n]/g, (space) => JSON.stringify(space).slice(1, -1)) + token.replace(/[^\n]/g, '');
  });
}

function parse(source: string): unknown {
  const text = withOneLineStrings(source);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (tree && !error) return getNodeValue(tree);
  if (/^(AWSTemplateFormatVersion|Resources):/m.test(text)) throw new MusterError('usage', notCloudFormation);
  const line = text.slice(0, error?.offset).split('\n').length;
  const what = error
    ? printParseErrorCode(error.error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase()
    : 'it is empty';
  throw new MusterError('usage', `line ${line}: This is not the JSON of an ARM template (${what}).`);
}

function isExpression(text: string): boolean {
  return text.startsWith('[') && text.endsWith(']');
}

export const armDialect: TemplateDialect = {
  name: 'ARM',
  caseless: true,
  parse,
  parameters: parametersOf,
  isCode({ text, mark }, value) {
    if (!isExpression(text)) return isExpression(text.replace(mark, () => value));
    // A quote inside a literal is written twice, so an odd count means that one is open.
    const inLiteral = text.slice(0, text.indexOf(mark)).split("'").length % 2 === 0;
    return inLiteral ? value.includes("'") : !/^-?\d+$/.test(value);
  },
};
