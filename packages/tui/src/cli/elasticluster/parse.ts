import { ArgumentParser, SUPPRESS } from 'argparse';
import { codes, type Given, type Option, valued, type Verb } from './verb.ts';

/** Parsing has ended the command: with help, or with a complaint. */
export class ParserExit extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message.trimEnd());
    this.code = code;
  }
}

/** argparse itself would print, and end the process. */
class Parser extends ArgumentParser {
  override print_help(): never {
    throw new ParserExit(codes.done, this.format_help());
  }

  override error(message: string): never {
    throw new ParserExit(codes.usage, `${this.format_usage()}${this.prog}: error: ${message}`);
  }
}

export const globalFlags: Option[] = [
  {
    name: 'verbose',
    short: 'v',
    help: 'No effect',
    idle: '`muster logs` shows all that an operation did',
  },
  valued('storage', 's', 'PATH', 'Keep clusters apart from all others, in PATH/muster'),
  valued('config', 'c', 'PATH', 'Read this config, and PATH.d/*.conf (default: ~/.elasticluster/config)'),
];

function addFlags(parser: ArgumentParser, flags: readonly Option[]): void {
  for (const { name, short, value, help } of flags) {
    // With a default, a command's parser would overwrite what was given before the command.
    const options = { dest: name, help, default: SUPPRESS, ...(value ? { metavar: value.name } : { action: 'count' }) };
    if (short === undefined) parser.add_argument(`--${name}`, options);
    else parser.add_argument(`-${short}`, `--${name}`, options);
  }
}

export function parse(verbs: readonly Verb[], words: readonly string[]): Given & { verb: Verb } {
  const parser: Parser = new Parser({
    prog: 'elasticluster',
    description: "Muster, with ElastiCluster's command line.",
    color: false,
  });
  addFlags(parser, globalFlags);
  parser.add_argument('--version', { action: 'store_true', help: 'Print the version' });
  const commands = parser.add_subparsers({ title: 'commands', dest: 'command', metavar: 'COMMAND' });
  for (const { name, summary, args, flags } of verbs) {
    const own = commands.add_parser(name, { help: summary, description: `${summary}.`, color: false });
    for (const { name, help, many } of args) own.add_argument(name, { help, ...(many && { nargs: '*' }) });
    addFlags(own, [...flags, ...globalFlags]);
  }

  const [namespace, unknown] = parser.parse_known_args([...words]);
  const found = new Map<string, unknown>(Object.entries(namespace));
  const verb = verbs.find(({ name }) => name === found.get('command'));
  if (!verb) parser.error(`name a command: ${verbs.map(({ name }) => name).join(', ')}`);
  if (unknown.length > 0 && !verb.ignoresWords) parser.error(`unrecognized arguments: ${unknown.join(' ')}`);
  const given = [...verb.flags, ...globalFlags].filter(({ name }) => found.has(name));
  return {
    verb,
    args: verb.args.flatMap(({ name }) => found.get(name)).map(String),
    values: new Map(given.flatMap(({ name, value }) => (value ? [[name, String(found.get(name))]] : []))),
    switches: new Set(given.flatMap(({ name, value }) => (value ? [] : [name]))),
  };
}
