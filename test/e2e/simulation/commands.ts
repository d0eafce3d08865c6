import type { Cluster } from '../../../packages/core/src/model/cluster.ts';
import type { Site } from './act.ts';
import { nameOf } from './deeds.ts';
import type { Dice } from './dice.ts';
import type { Lab } from './lab.ts';

export const upLine = (name: string) => (name === 'lab' ? 'up lab' : `up lab --name ${name}`);

function plainCommand(dice: Dice, name: string): string {
  const target = dice.pick([name, `${name}/compute`, `${name}/login`]);
  return dice.pick([
    upLine(name),
    `scale ${name} compute=${dice.below(7)}`,
    `scale ${name} compute=${dice.pick(['+1', '+2', '-1'])}`,
    `scale ${name} login=${dice.below(3)}`,
    `power ${dice.pick(['on', 'off', 'off', 'reboot'])} ${target}`,
    dice.pick([upLine(name), `destroy ${name}`]),
  ]);
}

function nodeCommand(dice: Dice, { name, wanted }: Cluster): string {
  const maybe = (flag: string) => (dice.chance(0.35) ? ` ${flag}` : '');
  const node = `${name}/${wanted.length > 0 ? nameOf(dice.pick(wanted)) : 'login001'}`;
  const target = dice.pick([name, name, `${name}/compute`, node]);
  const losing = maybe('--force') + maybe('--erase-shared') + (dice.chance(0.15) ? ' --delete-volumes' : '');
  const term = dice.pick(['30m', '2h', '3d']);
  return dice.pick([
    upLine(name) + maybe(`--for ${term}`),
    upLine(name),
    `scale ${name} compute=${dice.below(6)}${losing}`,
    `scale ${name} compute=${dice.pick(['+1', '+2', '-1'])}`,
    dice.pick([`scale ${name} login=${dice.below(2)}${losing}`, `rm ${node}${losing}`]),
    `rebuild ${dice.pick([node, node, `${name}/compute`])}${losing}`,
    `repair ${target}${maybe('--replace')}${maybe('--force')}${maybe('--erase-shared')}`,
    `power on ${target}${maybe(`--for ${term}`)}`,
    `power ${dice.pick(['off', 'off', 'reboot'])} ${target}${maybe('--force')}`,
    dice.pick([
      `add ${name}/compute${maybe('--size xlarge')}`,
      `set ${node} --size ${dice.pick(['small', 'xlarge'])} --force`,
    ]),
    dice.pick([`extend ${name} ${term}`, `destroy ${name}${maybe('--delete-volumes')}`]),
  ]);
}

function volumeCommand(dice: Dice, { cloud }: Lab, { name, wanted }: Cluster): string {
  const node = wanted.length > 0 ? nameOf(dice.pick(wanted)) : 'login001';
  const [volume, backup] = [dice.pick([...cloud.volumes.values()]), dice.pick([...cloud.backups.values()])];
  const create = `volume create ${name}/v${dice.below(100)}`;
  const shared = dice.pick([...cloud.filesystems.values()]);
  if (shared && dice.chance(0.4)) {
    const word = `${shared.clusterName}/${shared.name}`;
    return dice.pick([
      `volume rm ${word}`,
      `destroy ${name} --delete-volumes`,
      `volume set ${word} --size 100`,
      `volume attach ${word} ${node}`,
    ]);
  }
  if (!volume) return `${create} --size ${dice.pick([20, 20, 2000])} --node ${node}`;
  const word = `${volume.clusterName}/${volume.name}`;
  if (volume.clusterName !== name || !cloud.holdings.has(volume.clusterId)) {
    if (dice.chance(0.5)) return `volume attach ${word} ${name}/${node}`;
  }
  if (backup && dice.chance(0.7)) {
    const of = `${backup.clusterName}/${backup.volumeName}`;
    const copy = `${create} --from-backup ${backup.name}`;
    return dice.pick([copy, copy, `volume restore ${of} ${backup.name}`, `volume rm ${of} --backup ${backup.name}`]);
  }
  const backUp = `volume backup ${word} --name b${dice.below(1000)}`;
  return dice.pick([
    backUp,
    backUp,
    backUp,
    `${create} --size ${dice.pick([20, 2000])}`,
    `volume set ${word} --size ${dice.pick([100, 2000])}`,
    dice.pick([`volume detach ${word}`, `volume attach ${word} ${node}`]),
    `volume rm ${word}`,
  ]);
}

function stackCommand(dice: Dice, lab: Lab, { stored }: Site): string {
  const deploy = () => {
    const resources = {
      vm1: 1 + dice.below(2),
      ...(dice.chance(0.5) && { vm2: 1 }),
      ...(dice.chance(0.5) && { bucket: 1 }),
    };
    return `stack deploy net ${lab.writeStack(resources)}`;
  };
  if (!stored.clusters.get('net')) return lab.cloud.stacks.all.size > 0 && dice.chance(0.7) ? 'adopt net' : deploy();
  if (dice.chance(0.15)) return deploy().replace(/deploy net .*/, 'redeploy net');
  return dice.chance(0.3)
    ? deploy()
    : dice.pick(['power off net', 'power off net', 'power on net', 'power on net --for 30m', 'stack destroy net']);
}

/** A command that someone might give in this store, on the cluster of this name or on what lies near it. */
export function chooseCommand(dice: Dice, lab: Lab, site: Site, name: string): string {
  const { stored } = site;
  const record = stored.clusters.get(name);
  if (!record) {
    const runs = [...lab.cloud.holdings.values()].some((holding) => holding.name === name);
    return runs && !lab.scenario.plain && dice.chance(0.7) ? `adopt ${name}` : upLine(name);
  }
  const writer = lab.writers.get(record.id);
  if (writer && writer !== site && dice.chance(0.5)) return `adopt ${name}`;
  const last = stored.operation(record.lastOperation);
  if (last && last.state !== 'succeeded' && dice.chance(0.4)) return `resume ${last.id}`;
  if (lab.scenario.plain) return plainCommand(dice, name);
  const roll = dice.below(100);
  if (roll < 2) return `forget ${name}`;
  if (roll < (lab.cloud.stacks.all.size > 0 ? 25 : 8)) return stackCommand(dice, lab, site);
  return roll < 42 && (roll > 34 || lab.cloud.volumes.size + lab.cloud.filesystems.size > 0)
    ? volumeCommand(dice, lab, record)
    : nodeCommand(dice, record);
}

/** Commands that mean something only in their order, and that chance would seldom bring together. */
export function chooseSequence(dice: Dice): { line: string; store: number }[] {
  const backedUp = ['volume create lab/keep --size 20', 'volume backup lab/keep --name nightly'];
  const copied = [...backedUp, upLine('two'), 'volume create two/copy --from-backup nightly'];
  if (dice.chance(0.25)) {
    const grow = 'scale lab compute=+2';
    const turns = ['adopt lab', grow, grow, 'adopt lab', dice.pick([grow, 'up lab', 'power on lab'])];
    return turns.map((line, index) => ({ line, store: Number(index < 2) }));
  }
  const heir = Number(dice.chance(0.4));
  const lines = dice.pick([
    copied,
    copied,
    [...backedUp, 'volume restore lab/keep nightly', 'volume rm lab/keep --backup nightly', 'volume rm lab/keep'],
    [backedUp[0], 'destroy lab', 'up lab', 'volume attach lab/keep lab/login001'],
    ['destroy lab', 'up lab'],
    dice.pick([
      ['destroy lab --delete-volumes', 'up lab'],
      ['destroy lab', 'volume rm lab/data', 'up lab'],
    ]),
    ['power on lab --for 30m', 'extend lab 30m', 'set lab/compute001 --size medium --force'],
    ['power off lab', dice.pick(['power on lab', 'up lab'])],
  ]);
  return lines.map((line, index) => ({ line, store: lines.slice(0, index).includes('destroy lab') ? heir : 0 }));
}
