import { isDeepStrictEqual } from 'node:util';
import { CST, Lexer } from 'yaml';
import { MusterError } from '../../../base/errors.ts';
import { jsonOf } from '../../../base/json.ts';
import { dialect } from './dialect.ts';

const mostBytes = 51_200;

/** The template as it is sent: unchanged if it fits in a request, and otherwise without its comments or JSON's spaces. */
export function fittedBody(body: string): string {
  if (Buffer.byteLength(body) <= mostBytes) return body;
  const shrunk = shrink(body);
  const bytes = Buffer.byteLength(shrunk);
  if (bytes <= mostBytes && isDeepStrictEqual(dialect.parse(shrunk), dialect.parse(body))) return shrunk;
  throw new MusterError(
    'invalid',
    `The template has ${Buffer.byteLength(body).toLocaleString('en')} bytes, and CloudFormation takes at most ${mostBytes.toLocaleString('en')} in a request. ` +
      'Split it into stacks that refer to each other, or move parts into nested stacks in S3.',
  );
}

/** Every value keeps its spelling, since writing one out again could turn `010` into `10`. */
function shrink(body: string): string {
  const spare = jsonOf(body) === undefined ? ['comment'] : ['space', 'newline'];
  const kept: string[] = [];
  let inScalar = false;
  for (const token of new Lexer().lex(body)) {
    // The lexer puts marks of its own among the text, one of them before each plain or block scalar.
    const isMark = [CST.SCALAR, CST.DOCUMENT, CST.FLOW_END].includes(token);
    if (inScalar || !(isMark || spare.includes(CST.tokenType(token) ?? ''))) kept.push(token);
    inScalar = !inScalar && token === CST.SCALAR;
  }
  return kept.join('');
}
