import { availableParallelism } from 'node:os';
import { bundleSimulation } from './bundle.ts';
import { addCounts, type Counts, describeCounts } from './counts.ts';
import { describeFailure, type Failure, Simulator } from './simulator.ts';

const [runs = 100_000, firstSeed = 1] = process.argv.slice(2).map(Number);
const processes = Math.min(availableParallelism(), runs);
const batchSize = Math.min(250, Math.ceil(runs / processes));
const script = await bundleSimulation(`run-${firstSeed}`);

const counts: Counts = {};
/** By their cause, less its numbers. Only the first of each is printed whole. */
const failures = new Map<string, Failure[]>();
let [given, played] = [0, 0];

async function work(): Promise<void> {
  const simulator = new Simulator(script);
  while (given < runs) {
    const batch = { firstSeed: firstSeed + given, runs: Math.min(batchSize, runs - given) };
    given += batch.runs;
    const findings = await simulator.play(batch);
    addCounts(counts, findings.counts);
    if (runs === 1 && findings.failures.length === 0) console.log(findings.lastStory);
    for (const failure of findings.failures) {
      const kind = failure.cause.split('\n')[0].replace(/\d+(\.\d+)?/g, 'N');
      if (!failures.has(kind)) console.error(`${describeFailure(failure)}\n`);
      failures.set(kind, [...(failures.get(kind) ?? []), { ...failure, story: '' }]);
    }
    played += batch.runs;
    if (played % 5000 === 0) console.error(`${played} runs so far`);
  }
  simulator.close();
}

await Promise.all(Array.from({ length: processes }, work));
console.log(describeCounts(counts));
for (const [kind, alike] of failures)
  console.log(
    `${alike.length} failed, as seed ${alike
      .map(({ seed }) => seed)
      .slice(0, 5)
      .join(', ')}: ${kind}`,
  );
if (failures.size > 0) process.exitCode = 1;
else console.log(`${runs} runs kept every promise and both invariants.`);
