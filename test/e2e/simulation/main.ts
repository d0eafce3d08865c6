import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../../support/scratch.ts';
import type { Batch, Findings } from './simulator.ts';
import { isPlain, Story } from './story.ts';

// The bundle's entry: a process that plays each batch of seeds that it is sent.

const folder = scratchFolder('simulation');
process.on('exit', () => rmSync(folder, { recursive: true, force: true })).on('SIGINT', () => process.exit(130));

// Most errors are refusals and files that are absent, and taking their stacks is slow.
Error.stackTraceLimit = process.env.MUSTER_TEST_VERBOSE ? 20 : 0;

process.on('message', async ({ runs, firstSeed, sabotage, until, plain }: Batch) => {
  Object.assign(globalThis, { sabotage });
  const findings: Findings = { counts: {}, failures: [], lastStory: '' };
  for (let seed = firstSeed; seed < firstSeed + runs; seed++) {
    if (plain !== undefined && plain !== isPlain(seed)) continue;
    const home = join(folder, String(seed));
    const story = new Story(seed, home, findings.counts);
    const cause = await story.play().then(
      () => null,
      (error) => (error.code === 'ERR_ASSERTION' ? error.message.split('\n')[0] : error.stack),
    );
    rmSync(home, { recursive: true });
    findings.lastStory = story.told.join('\n');
    if (cause !== null) findings.failures.push({ seed, cause, story: findings.lastStory });
    if (cause !== null && until !== undefined && new RegExp(until).test(cause)) break;
  }
  process.send!(findings);
});
