import { keyIn, refuse } from './wire.ts';

/** By lower-case name. Arguments come unevaluated, since `if` evaluates only one branch. */
export type Functions = (name: string, args: (() => any)[]) => any;

export function invalid(message: string): never {
  return refuse(400, 'InvalidTemplate', `Deployment template validation failed: '${message}'.`);
}

function parse(source: string, call: Functions): () => any {
  const tokens = source.match(/'(?:[^']|'')*'|-?\d+|[\w$]+|\S/g) ?? [];
  const malformed = () => invalid(`The language expression '${source}' cannot be parsed`);
  const take = (token: string) => tokens[0] === token && tokens.shift();

  function primary(): () => any {
    const token = tokens.shift() ?? malformed();
    if (/^'.*'$/s.test(token)) return () => token.slice(1, -1).replaceAll("''", "'");
    if (/^-?\d+$/.test(token)) return () => Number(token);
    if (!take('(')) malformed();
    const args: (() => any)[] = [];
    while (!take(')')) args.push(args.length === 0 || take(',') ? expression() : malformed());
    return () => call(token.toLowerCase(), args);
  }

  function expression(): () => any {
    let value = primary();
    for (let opener; (opener = take('.') || take('['));) {
      const [owner, name] = [value, opener === '.' && tokens.shift()];
      const index = name ? () => name : expression();
      if (!name && !take(']')) malformed();
      value = () => {
        const [object, key] = [owner(), String(index())];
        return object[keyIn(object, key) ?? invalid(`The language expression property '${key}' does not exist`)];
      };
    }
    return value;
  }

  const whole = expression();
  return tokens.length === 0 ? whole : malformed();
}

/** Replaces every `[expression]` in a value. `[[` stands for a plain bracket. */
export function evaluate(value: any, call: Functions, onFailure?: (error: unknown, text: string) => unknown): any {
  if (Array.isArray(value)) return value.map((item) => evaluate(item, call, onFailure));
  if (typeof value === 'object' && value !== null)
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [evaluate(key, call), evaluate(item, call, onFailure)]),
    );
  if (typeof value !== 'string' || !/^\[.*\]$/s.test(value)) return value;
  if (value.startsWith('[[')) return value.slice(1);
  try {
    return parse(value.slice(1, -1), call)();
  } catch (error) {
    if (!onFailure) throw error;
    return onFailure(error, value);
  }
}
