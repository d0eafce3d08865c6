import { MusterError } from '../../base/errors.ts';
import { isName } from '../../model/names.ts';
import type { Param, Source } from '../../model/stack.ts';

const keyPattern = /^[A-Za-z_][\w.-]{0,254}$/;

/** Reads each `--param`. No error repeats a value, which may be a secret. */
export function parseParams(words: readonly string[]): Param[] {
  const params = words.flatMap((word, index) => {
    const split = word.indexOf('=');
    const keys = word
      .slice(0, Math.max(0, split))
      .split(',')
      .map((key) => key.trim());
    if (!keys.every((key) => keyPattern.test(key))) {
      throw new MusterError(
        'usage',
        `--param number ${index + 1} is not KEY=VALUE. Write it like size=large, 'subnet=*net' or 'a,b=*net'.`,
      );
    }
    return keys.map((key) => ({ key, source: sourceOf(key, word.slice(split + 1)) }));
  });
  const twice = params.find(({ key }, index) => params.findIndex((other) => other.key === key) < index);
  if (twice) throw new MusterError('usage', `--param gives ${twice.key} twice. Keep one.`);
  return params;
}

function sourceOf(key: string, value: string): Source {
  if (value.startsWith('\\*')) return { kind: 'text', value: value.slice(1) };
  const [, of = '', output = key] = /^\*([^.]*)(?:\.(.+))?$/.exec(value) ?? [];
  // `*` and `*.example.org` are values in their own right.
  return isName(of) ? { kind: 'output', of, output } : { kind: 'text', value };
}

/** A later parameter takes the place of an earlier one with its key. */
export function overlaid(...layers: (readonly Param[])[]): Param[] {
  return [...new Map(layers.flat().map((param) => [param.key, param])).values()];
}

/** The variable that may hold a parameter's value, and keep it off the command line. */
export function variableOf(key: string): string {
  return `MUSTER_PARAM_${key.replace(/\W/g, '_')}`;
}

export function fromEnvironment(key: string, env: NodeJS.ProcessEnv): string | undefined {
  return env[variableOf(key)] ?? env[variableOf(key.toUpperCase())];
}
