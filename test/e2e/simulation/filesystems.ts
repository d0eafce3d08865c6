import assert from 'node:assert/strict';
import { answerLine } from '../../../packages/core/src/app/answer.ts';
import { managedOf } from '../../../packages/core/src/model/filesystem.ts';
import type { Act, Site } from './act.ts';
import { only } from './deeds.ts';
import type { TrueCloud } from './true-cloud.ts';

// What is promised of shared file systems. That none is deleted or taken unasked is checked as it is for volumes.

/** After every operation, however it ended. */
export function checkFilesystems({ cluster, request, ending, deeds, after }: Act, cloud: TrueCloud): void {
  const own = [...cloud.filesystems.values()].filter(({ clusterId }) => clusterId === cluster.id);
  const declared = managedOf(cluster.template).map(({ name }) => name);
  const destroys = request.line.startsWith('destroy');
  assert.equal(new Set(own.map(({ name }) => name)).size, own.length, 'A file system was doubled.');
  for (const { name } of only(deeds, 'file system disconnected'))
    assert.ok(destroys || !declared.includes(name), `The nodes lost their way to the file system ${name}.`);
  if (ending !== 'succeeded') return;
  const falsely = `\`${request.line}\` claimed a success that did not happen to a file system.`;
  const connected = own.flatMap(({ name, networkOf }) => (networkOf === cluster.id ? name : []));
  if (destroys) assert.deepEqual(request.line.includes('--delete-volumes') ? own : connected, [], falsely);
  else if (request.line.startsWith('up') && after) assert.deepEqual(connected.toSorted(), declared.toSorted(), falsely);
}

/** In fair weather: a store still lists each file system that a cluster left when the store destroyed it. */
export async function checkKeptListed({ session, destroyed }: Site, cloud: TrueCloud): Promise<void> {
  const left = [...cloud.filesystems.values()].filter(({ clusterId }) => destroyed.has(clusterId));
  if (left.length === 0) return;
  const { report }: any = await answerLine(session, 'volume ls');
  const listed = report.json.volumes.map(({ key }: { key: string }) => key);
  for (const { key, name } of left) assert.ok(listed.includes(key), `The file system ${name} was lost track of.`);
}
