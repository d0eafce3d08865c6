import assert from 'node:assert/strict';
import type { Machine } from '../../packages/core/src/model/inventory.ts';
import { nodeName } from '../../packages/core/src/model/names.ts';
import { parseTarget, select } from '../../packages/core/src/model/target.ts';
import type { Lab } from './lab.ts';

const nameOf = ({ pool, number }: { pool: string; number: number }) => nodeName(pool, number);

/** Our machines that exist, whichever of our clusters made them, and the neighbour's. */
export async function truth({ cloud, neighbour }: Lab): Promise<{ ours: Machine[]; theirs: Machine[] }> {
  const { id } = neighbour.store.clusters.get('lab')!;
  const machines = (await cloud.machines()).filter(({ state }) => state !== 'gone');
  return {
    ours: machines.filter(({ clusterId }) => clusterId !== id),
    theirs: machines.filter(({ clusterId }) => clusterId === id),
  };
}

/** What must hold after every step, however it ended. `before` is the truth before it. */
export async function checkAlways(
  lab: Lab,
  before: Awaited<ReturnType<typeof truth>>,
  destroying: boolean,
): Promise<void> {
  const { ours, theirs } = await truth(lab);
  assert.deepEqual(theirs, before.theirs, 'A foreign machine was touched.');
  const living = ours.filter(({ state }) => state !== 'deleting');
  assert.equal(new Set(living.map(nameOf)).size, living.length, 'A node was doubled.');

  const record = lab.session.store.clusters.get('lab');
  const wanted = new Set(record?.wanted.map(nameOf));
  const accounted = new Set([...wanted, ...(record?.dropped ?? []).map(nameOf)]);
  for (const machine of living)
    assert.ok(
      machine.clusterId === record?.id && accounted.has(nameOf(machine)),
      `${nameOf(machine)} was lost track of.`,
    );
  for (const machine of destroying ? [] : before.ours.filter(({ state }) => state !== 'deleting')) {
    assert.ok(
      !wanted.has(nameOf(machine)) || living.some(({ id }) => id === machine.id),
      `${nameOf(machine)} was deleted, though wanted.`,
    );
  }
}

/** What must hold once a command has said that it succeeded. */
export async function checkSuccess(lab: Lab, line: string): Promise<void> {
  const [command, second, third = ''] = line.split(' ');
  const ours = (await truth(lab)).ours
    .filter(({ state }) => state !== 'deleting')
    .map((machine) => ({ ...machine, name: nameOf(machine) }));
  const record = lab.session.store.clusters.get('lab');
  const falsely = `\`${line}\` claimed a success that did not happen.`;
  if (command === 'destroy') {
    assert.deepEqual([record, (await truth(lab)).ours, (await lab.cloud.networks()).length], [null, [], 1], falsely);
  } else if (command === 'power') {
    const wanted = new Set(record!.wanted.map(nameOf));
    const meant = select(parseTarget(third), ['login', 'compute'], ours).filter(({ name }) => wanted.has(name));
    for (const { state } of meant)
      assert.ok(second === 'off' ? state === 'stopped' : state === 'running' || second === 'reboot', falsely);
  } else {
    const inScope = ({ pool }: { pool: string }) => command === 'up' || third.startsWith(`${pool}=`);
    const wanted = record!.wanted.filter(inScope).map(nameOf).toSorted();
    const found = ours.filter((machine) => inScope(machine) && (command === 'scale' || wanted.includes(machine.name)));
    assert.deepEqual(found.map(nameOf).toSorted(), wanted, falsely);
  }
}
