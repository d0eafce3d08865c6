import { readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { grammar } from '../entry/grammar.ts';
import { type Flag, flagSynopsis, synopsis } from '../packages/core/src/index.ts';
import type { Features } from '../packages/core/src/cloud/features.ts';
import { providers } from '../packages/core/src/providers/registry.ts';
import { bindings } from '../packages/tui/src/dashboard/state/keys.ts';

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...rows].map(line).join('\n');
}

function flagTable(flags: readonly Flag[]): string {
  return table(
    ['flag', 'meaning'],
    flags.map((flag) => [`\`${flagSynopsis(flag)}\``, flag.help]),
  );
}

function commandReference(): string {
  const changeFlags = grammar.commands.find(({ name }) => name === 'destroy')?.flags ?? [];
  const sections = grammar.commands.map((command) => {
    const own = command.flags.filter((flag) => !changeFlags.includes(flag));
    return [
      `### \`${synopsis(command)}\``,
      `${command.summary}. ${command.details ?? ''}`.replace(/source <.*?\)|muster completion fish \| source/g, '`$&`'),
      own.length > 0 ? flagTable(own) : '',
      ['```sh', ...command.examples.map((example) => `muster ${example}`), '```'].join('\n'),
    ];
  });
  return [
    'Every command takes:',
    flagTable(grammar.flags),
    'Every command that changes something also takes:',
    flagTable(changeFlags),
    '`muster` alone opens the dashboard, or prints help if there is no terminal. It takes:',
    flagTable(grammar.bareFlags ?? []),
    ...sections.flat(),
  ].join('\n\n');
}

function keyTable(): string {
  const dangers = { none: '', change: 'changes', destroy: 'destroys' };
  return table(
    ['keys', 'action', 'danger'],
    bindings.map(({ keys, help, danger }) => [keys.map((key) => `\`${key}\``).join(' '), help, dangers[danger]]),
  );
}

const featureLabels: Record<Exclude<keyof Features, 'title'>, string> = {
  ownNetwork: "a cluster's own network",
  joins: '`existing` joins',
  nat: '`nat`',
  sshFrom: '`ssh_from`',
  hostOnly: 'runs on this computer',
  publicAddress: '`public_ip`',
  zones: '`zone`',
  spreading: '`zones`',
  spot: '`spot`',
  reservations: '`reservation`',
  fabric: '`fabric`',
  filesystems: 'makes file systems',
  lustre: '`lustre`',
  powerOff: '`power off`',
  hostKeys: 'publishes host keys',
  console: '[`console`](troubleshooting.md#the-console)',
  stacks: '[stacks](stacks.md)',
  volumes: '[volumes](volumes.md)',
  volumeGrowth: 'a volume grows',
  backups: '`volume backup`',
  gateways: '[gateways](gateways.md)',
  images: '[images](images.md)',
  idempotentLaunch: 'a launch can be repeated safely',
  testedAgainst: 'tested against',
};

function providerTable(): string {
  const columns = providers.map(({ name, simulated, features }) => {
    const page = simulated ? 'config.md#the-demo-cloud' : `${name}.md`;
    return { head: `[${features.title}](${page})`, values: new Map(Object.entries(features)) };
  });
  const cell = (value: unknown): string => (typeof value === 'string' ? value : value ? 'yes' : 'no');
  return table(
    ['', ...columns.map(({ head }) => head)],
    Object.entries(featureLabels).map(([key, label]) => [label, ...columns.map(({ values }) => cell(values.get(key)))]),
  );
}

const generated = {
  'docs/providers.md': providerTable(),
  'docs/commands.md': commandReference(),
  'docs/dashboard.md': keyTable(),
};

for (const [file, content] of Object.entries(generated)) {
  const before = readFileSync(file, 'utf8');
  const filled = before.replace(/(?<=<!-- npm run docs -->)[^]*(?=<!-- end -->)/, () => `\n\n${content}\n\n`);
  const after = await format(filled, { ...(await resolveConfig(file)), filepath: file });
  if (after === before) continue;
  if (process.argv.includes('--check')) {
    console.error(`${file} is out of date. Run \`npm run docs\`.`);
    process.exitCode = 1;
  } else {
    writeFileSync(file, after);
  }
}
