import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { completionWord } from '../../packages/tui/src/cli/completion.ts';
import { demoConfig, Sandbox } from '../support/sandbox.ts';
import { heading, lifetime, median, report } from './measure.ts';

/** Of all the journals only one is of `lab`, so `ops lab` must sift every one. */
async function userWith(journals: number): Promise<Sandbox> {
  const user = new Sandbox(lifetime, demoConfig());
  await user.run('up lab --yes');
  const [{ id }] = (await user.json('up lab --name busy --yes')).operations;
  const text = readFileSync(join(user.home, 'journals', `${id}.jsonl`));
  for (let index = 2; index < journals; index++) writeFileSync(join(user.home, 'journals', `op${index}.jsonl`), text);
  return user;
}

async function time(user: Sandbox, words: string[]): Promise<number> {
  const program = user.command;
  user.command = [...program, ...words];
  const began = performance.now();
  await user.run('');
  user.command = program;
  return performance.now() - began;
}

heading('Operations: 10,000 journals against 100');
const [few, many] = [await userWith(100), await userWith(10_000)];
const cases = { ops: ['ops'], 'ops CLUSTER': ['ops', 'lab'], 'completing an OP': [completionWord, 'muster logs '] };
for (const [name, words] of Object.entries(cases)) {
  const rounds: [number, number][] = [];
  for (let round = 0; round < 7; round++) rounds.push([await time(few, words), await time(many, words)]);
  report(`${name}, median`, median(rounds.map(([, ms]) => ms)), 'ms');
  report('  against 100 journals', median(rounds.map(([base, ms]) => ms / base)), 'times', 2);
}
