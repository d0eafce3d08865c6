import { grouped } from '../../../base/grouping.ts';
import { listed } from '../../../base/wording.ts';
import { isFree } from '../../../engine/clouds.ts';
import type { Facts } from '../../../engine/plan/facts.ts';
import { withoutAlready } from '../../../engine/plan/result.ts';
import type { Cluster, NodeRef } from '../../../model/cluster.ts';
import { nameOf, placeOf, refOf } from '../../../model/names.ts';
import { type Node, nodesOf } from '../../../model/node.ts';
import { isOutsideZones, spreads } from '../../../model/placement.ts';
import type { Change, Draft, Step, StepOf } from '../../../model/plan.ts';
import {
  declarationOf,
  declaredName,
  isOwnVolume,
  isScratch,
  requireZone,
  type Volume,
  withSize,
} from '../../../model/volume.ts';
import { requireOneKept } from './kept.ts';

// What becomes of volumes when nodes come and go.

export interface VolumeFacts {
  /** Those that outlived an earlier cluster of this name, which this store held. */
  kept: readonly Volume[];
  /** Those that outlived another store's cluster of this name. Only `volume attach` takes one over. */
  others?: readonly Volume[];
  /** Where each pool's volumes must be. */
  zones: ReadonlyMap<string, string | null>;
  /** Such a cluster takes no setup. */
  simulated?: boolean;
  /** After this plan, Muster will still be unable to log in to a node to unmount a volume. */
  detachNeedsForce?: boolean;
  deleteVolumes: boolean;
  /** Whether the nodes in the plan's scope get what they lack, and not only those that it launches. */
  finishing: boolean;
  newKey: () => string;
}

type PlannedVolume = StepOf<'equip'>['volumes'][number];

export function withVolumes(draft: Draft, facts: Facts, volumeFacts: VolumeFacts): Draft {
  const { cluster, destroys = false } = draft;
  const own = (facts.inventory.volumes ?? []).filter((volume) => isOwnVolume(volume, cluster));
  const nodes = nodesOf(facts.cluster, facts.inventory.machines);
  const scratch = new Set(own.filter((volume) => isScratch(volume, cluster, facts.inventory.machines)));
  const tracker = new VolumeTracker(
    cluster,
    own.filter(({ shared }) => !shared),
    nodes,
    volumeFacts,
    scratch,
  );

  const stages = draft.stages.flatMap((stage): Step[][] => {
    const removed = stage.flatMap((step) => (step.kind === 'remove' ? step.nodes : []));
    const launched = stage.flatMap((step) =>
      step.kind === 'launch' ? step.numbers.map((number) => ({ pool: step.pool, number })) : [],
    );
    if (stage.some(({ kind }) => kind === 'tearDown')) return [...tracker.release(own), stage];
    return [
      ...tracker.release(launched.flatMap((node) => tracker.scratchOutOfReach(node))),
      stage,
      ...tracker.release(destroys ? [] : removed.flatMap((node) => tracker.heldBy(node))),
      ...tracker.attachVolumes(launched, true),
    ];
  });
  const inScope = cluster.wanted.filter(
    ({ pool, off }) => volumeFacts.finishing && !off && draft.scope.pools.includes(pool),
  );
  stages.push(...tracker.attachVolumes(inScope, false));
  if (stages.length === draft.stages.length && tracker.left.size === 0) return draft;

  const deletesData = tracker.toDelete.some((volume) => !scratch.has(volume));
  return {
    ...draft,
    cluster: { ...cluster, hasVolumes: true, away: tracker.away() },
    stages,
    changes: [...draft.changes, ...tracker.changes()],
    notes: [
      ...draft.notes,
      ...(tracker.left.size > 0
        ? [
            `Kept volumes ${isFree(cluster.cloud) ? 'still take up space' : 'are still billed'}, and \`muster volume ls\` lists them. --delete-volumes would delete them.`,
          ]
        : []),
      ...tracker.noteOthers(),
    ],
    result: draft.stages.length > 0 ? draft.result : withoutAlready(draft.result),
    ...(deletesData && { nameToType: cluster.name }),
  };
}

/** Follows each volume through a plan's stages. */
class VolumeTracker {
  readonly toDelete: Volume[] = [];
  /** Let go by a node, and taken by none. */
  readonly left = new Set<Volume>();
  readonly #fitted: PlannedVolume[] = [];
  readonly #seen = new Set<string>();
  readonly #cluster: Cluster;
  readonly #own: readonly Volume[];
  readonly #nodes: ReadonlyMap<string, Node>;
  readonly #volumeFacts: VolumeFacts;
  readonly #scratch: ReadonlySet<Volume>;

  constructor(
    cluster: Cluster,
    own: readonly Volume[],
    nodes: readonly Node[],
    volumeFacts: VolumeFacts,
    scratch: ReadonlySet<Volume>,
  ) {
    this.#cluster = cluster;
    this.#own = own;
    this.#nodes = new Map(nodes.filter(({ stray }) => !stray).map((node) => [placeOf(node), node]));
    this.#volumeFacts = volumeFacts;
    this.#scratch = scratch;
  }

  /** A node that has lost its machine still has the volumes that were declared for it, or on their way back to it. */
  heldBy(node: NodeRef & { id: string | null }): Volume[] {
    const isStray = node.id !== (this.#nodes.get(placeOf(node))?.id ?? null);
    const names = this.#declared(node).map(({ name }) => declaredName(node, name));
    const away = (this.#cluster.away ?? [])
      .filter((entry) => placeOf(entry.node) === placeOf(node))
      .map(({ key }) => key);
    return this.#own.filter(({ machineId, name, key }) =>
      machineId === null ? !isStray && (names.includes(name) || away.includes(key)) : machineId === node.id,
    );
  }

  /** What a node that has lost its machine left in a zone that its pool no longer lists. It gets blank ones instead. */
  scratchOutOfReach(node: NodeRef): Volume[] {
    const pool = this.#cluster.template.pools.find(({ name }) => name === node.pool);
    const id = this.#nodes.get(placeOf(node))?.id ?? null;
    if (!pool || !spreads(pool) || id !== null) return [];
    return this.heldBy({ ...node, id }).filter(
      (volume) => this.#scratch.has(volume) && isOutsideZones(pool, volume.zone) && !this.toDelete.includes(volume),
    );
  }

  release(volumes: readonly Volume[]): Step[][] {
    const toDelete = volumes.filter((volume) => this.#scratch.has(volume) || this.#volumeFacts.deleteVolumes);
    for (const volume of volumes) if (!toDelete.includes(volume)) this.left.add(volume);
    this.toDelete.push(...toDelete);
    const condition = this.#volumeFacts.deleteVolumes ? {} : { ifScratch: true };
    return toDelete.length > 0
      ? [
          [
            {
              kind: 'discard',
              volumes: toDelete.map(({ key, name, machineId }) => ({ key, name, machineId, ...condition })),
            },
          ],
        ]
      : [];
  }

  /** `anew` says that the nodes may get other machines than they have. */
  attachVolumes(nodes: readonly NodeRef[], anew: boolean): Step[][] {
    const volumes = nodes.flatMap((node) => {
      if (this.#seen.has(placeOf(node))) return [];
      this.#seen.add(placeOf(node));
      return this.#fit(node, anew);
    });
    this.#fitted.push(...volumes);
    return volumes.length > 0 ? [[{ kind: 'equip', volumes }]] : [];
  }

  #fit(ref: NodeRef, anew: boolean): PlannedVolume[] {
    const present = this.#nodes.get(placeOf(ref));
    const node = refOf(present ?? ref);
    const away = new Map((this.#cluster.away ?? []).map((entry) => [entry.key, entry]));
    const held = this.heldBy({ ...node, id: present?.id ?? null }).filter((volume) => !this.toDelete.includes(volume));
    // One that somebody detached stays so while its node keeps its machine.
    const returning = held.filter(({ machineId, key }) => anew || (machineId === null && away.has(key)));
    for (const volume of returning) this.left.delete(volume);

    const lacking = this.#declared(node).filter(({ name }) =>
      this.#own.every((volume) => volume.name !== declaredName(node, name) || this.toDelete.includes(volume)),
    );
    const zone = this.#volumeFacts.zones.get(node.pool) ?? null;
    const fresh = lacking.map(({ name: suffix, sizeGb, type, scratch }): PlannedVolume => {
      const name = declaredName(node, suffix);
      const keptVolume = requireOneKept(this.#cluster.name, name, this.#volumeFacts.kept);
      if (keptVolume) return { key: keptVolume.key, name, node, device: null };
      const create = { sizeGb, type, zone, scratch, description: '', tags: {}, fromBackup: null };
      return { key: this.#volumeFacts.newKey(), name, node, device: null, create };
    });
    const plannedVolumes = [
      ...returning.map(({ key, name, device, machineId }) => ({
        key,
        name,
        node,
        former: machineId,
        device: device ?? away.get(key)?.device ?? null,
      })),
      ...fresh,
    ];
    const pool = this.#cluster.template.pools.find(({ name }) => name === node.pool);
    // These keys can take a rebuilt node from its volumes' zone, which must show before its machine has gone.
    const isTied = pool !== undefined && (pool.zone !== null || pool.reservation !== undefined);
    for (const { key } of plannedVolumes) {
      const volume = [...this.#own, ...this.#volumeFacts.kept].find((candidate) => candidate.key === key);
      if (volume && (volume.machineId === null || (anew && isTied)))
        requireZone(volume, this.#zoneFor(node, volume, anew), nameOf(node));
    }
    return plannedVolumes;
  }

  /** In a pool that spreads, a new machine goes to its volume's zone, if that is one of the pool's. */
  #zoneFor(node: NodeRef, volume: Volume, anew: boolean): string | null {
    const pool = this.#cluster.template.pools.find(({ name }) => name === node.pool);
    const home = this.#volumeFacts.zones.get(node.pool) ?? null;
    if (!pool || !spreads(pool)) return home;
    if (!anew) return this.#nodes.get(placeOf(node))?.zone ?? null;
    return isOutsideZones(pool, volume.zone) ? [pool.zones].flat().join(' or ') : null;
  }

  #declared({ pool }: NodeRef): NonNullable<Cluster['template']['pools'][number]['volumes']> {
    return this.#cluster.template.pools.find(({ name }) => name === pool)?.volumes ?? [];
  }

  away(): Cluster['away'] {
    const settled = new Set([...this.toDelete, ...this.left, ...this.#fitted].map(({ key }) => key));
    return [
      ...(this.#cluster.away ?? []).filter(({ key }) => !settled.has(key)),
      ...this.#fitted.map(({ key, node, device }) => ({ key, node, device })),
    ];
  }

  /** Of the volumes that are made blank, though another store's cluster left one of their name. */
  noteOthers(): string[] {
    const others = grouped(this.#volumeFacts.others ?? [], ({ name }) => name);
    const passed = this.#fitted.flatMap(({ name, node, create }) =>
      (create ? (others.get(name) ?? []) : []).map((volume) => ({ volume, node, id: volume.id.split('/').at(-1) })),
    );
    const [first, second] = passed;
    if (!first) return [];
    const { name: cluster } = this.#cluster;
    const { name } = first.volume;
    const { detachNeedsForce } = this.#volumeFacts;
    const commands = [
      `volume set ${cluster}/${name} --name ${name}-new`,
      `volume attach ${cluster}/${first.id} ${nameOf(first.node)}`,
      `volume detach ${cluster}/${name}-new${detachNeedsForce ? ' --force' : ''}`,
      ...(declarationOf(name, this.#cluster)?.mount && !this.#volumeFacts.simulated ? [`setup ${cluster}`] : []),
    ];
    return [
      `Not reused, because a cluster in another store created ${second ? 'them' : 'it'}: ` +
        `${listed(passed.map(({ volume, id }) => `${volume.name} (${id}, ${volume.sizeGb} GB)`))}.`,
      `To use ${second ? 'the first' : 'it'} in place of the new, blank volume, run afterwards: ` +
        `${commands.map((command) => `\`muster ${command}\``).join(', ')}.` +
        (detachNeedsForce ? ' If you have mounted the blank volume by then, unmount it first.' : ''),
    ];
  }

  changes(): Change[] {
    const owned = new Set(this.#own.map(({ key }) => key));
    const sized = (volumes: Iterable<Volume>): string[] => [...volumes].map(withSize);
    const lines: [Change['effect'], string, string[]][] = [
      ['remove', 'DELETE', sized(this.toDelete)],
      ['keep', 'keep, detached:', sized(this.left)],
      ['add', 'create', this.#fitted.flatMap(({ name, create }) => (create ? [`${name} (${create.sizeGb} GB)`] : []))],
      [
        'change',
        'take over, with their data:',
        this.#fitted.flatMap(({ key, name, create }) => (create || owned.has(key) ? [] : [name])),
      ],
      ['keep', 'keep, and attach again:', this.#fitted.flatMap(({ key, name }) => (owned.has(key) ? [name] : []))],
    ];
    return lines.flatMap(([effect, verb, names]) =>
      names.length > 0 ? [{ effect, subject: 'volumes', text: `${verb} ${listed(names)}` }] : [],
    );
  }
}
