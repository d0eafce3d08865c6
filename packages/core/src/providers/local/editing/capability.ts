import { MusterError } from '../../../base/errors.ts';
import type { Editing } from '../../../cloud/editing.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { withTagEdits } from '../../../model/tags.ts';
import type { LocalHost } from '../host.ts';
import { isRunning, machinesOf, ownMachine } from '../machines.ts';
import { chooseAddress, ownNetworkOf } from '../network/addresses.ts';
import { prepare } from '../network/lifecycle.ts';
import type { LocalMachine } from '../records.ts';
import { resolveTemplate } from '../resolve.ts';
import { typeOf } from '../sizes.ts';

export function openEditing(host: LocalHost): Editing {
  const alter = (
    cluster: Cluster,
    id: string,
    edit: (machine: LocalMachine) => Promise<Partial<LocalMachine>>,
  ): Promise<void> =>
    host.locked(async () => {
      const machine = await ownMachine(host, cluster, id);
      await host.machines.put(id, { ...machine, ...(await edit(machine)) });
    });
  return {
    async checkAddress(cluster, _, address) {
      chooseAddress(ownNetworkOf(cluster).subnet, await machinesOf(host, cluster.id), address);
    },
    typeFor: async (_, __, size) => typeOf(size),
    resize: (cluster, id, type) =>
      alter(cluster, id, async (machine) => {
        if (machine.type !== type && (await isRunning(host, machine)))
          throw new MusterError('conflict', `${id} is running. Power it off first.`);
        return { type };
      }),
    async tagsOf(cluster, ids) {
      const machines = await machinesOf(host, cluster.id);
      return new Map(machines.filter(({ id }) => ids.includes(id)).map(({ id, tags }) => [id, tags]));
    },
    relabel: (cluster, id, labels) =>
      alter(cluster, id, async ({ alias, tags }) => ({
        alias: labels.name ?? alias,
        tags: withTagEdits(tags, labels.tags),
      })),
    revise: (_, template) => host.attempt(`check ${template.name}`, resolveTemplate(host, template)),
    update: (cluster, watch) =>
      host.attempt(`update the network of ${cluster.name}`, prepare(host, cluster, watch), watch),
  };
}
