import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { mock } from 'node:test';
import { VirtualClock } from '../../../../packages/core/src/base/virtual-clock.ts';
import { nodeName } from '../../../../packages/core/src/model/names.ts';
import { aComputer } from '../../../fakes/local/computer.ts';
import { recordsIn } from '../../../support/on-disk.ts';
import type { Lifetime } from '../../../support/sandbox.ts';
import type { FaultRig } from './rig.ts';

/** Real QEMU machines with the tiny guest. It serves the suites that need no fault of a cloud's API. */
export async function localRig(lifetime: Lifetime): Promise<FaultRig> {
  const { cloud, folder, processes, leftovers } = await aComputer(lifetime);
  // The suites' disks stay empty, but a plan is refused unless they would fit when they are full.
  mock.method(fs, 'statfsSync', () => ({ bavail: 2 ** 30, bsize: 4096 }));
  syncBuiltinESMExports();
  const all = (kind: string) => {
    const records = recordsIn(folder, kind);
    return records.keys().map((key) => records.get(key));
  };
  const unsupported = () => Promise.reject(new Error('This computer has no such fault.'));
  const sizeOf = (key: string) => {
    const info = execFileSync('qemu-img', ['info', '-U', '--output=json', join(folder, 'volumes', `${key}.qcow2`)]);
    return JSON.parse(info.toString())['virtual-size'] / 2 ** 30;
  };
  /** The machine whose QEMU has the file open, or else the stopped one that will open it. */
  const holderOf = ({ key, attachment }) => {
    const running = processes().filter(({ name }) => name !== 'switch');
    const opener = running.find(({ pid }) => execFileSync('ls', ['-l', `/proc/${pid}/fd`]).includes(`${key}.qcow2`));
    const stopped = all('machines').filter(({ id }) => !running.some(({ name }) => name === id));
    return opener?.name ?? stopped.find(({ id }) => id === attachment?.machineId)?.id ?? null;
  };

  return {
    cloud,
    clock: new VirtualClock(Date.now()),
    types: ['1cpu-64mb', '2cpu-96mb'],
    env: {},
    killsProcesses: true,
    async machines() {
      const running = processes();
      return all('machines').map(({ id, pool, number, type }) => {
        const args = running.find(({ name }) => name === id)?.args;
        const after = (flag: string) => args![args!.indexOf(flag) + 1];
        const actual = args ? `${after('-smp')}cpu-${after('-m')}mb` : type;
        return { id, node: nodeName(pool, number), state: args ? 'running' : 'stopped', type: actual };
      });
    },
    leftovers,
    volumes: async () =>
      all('volumes').map((one) => ({ id: one.id, sizeGb: sizeOf(one.key), machineId: holderOf(one) })),
    // Another cluster of the same name is the only neighbour that a machine here can have.
    addForeignMachine: async () => undefined,
    deleteMachine: unsupported,
    stopMachine: unsupported,
    deleteNetwork: unsupported,
    capCapacity: unsupported,
    stallLaunches: unsupported,
    heal: () => undefined,
  };
}
