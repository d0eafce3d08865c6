import { isDeepStrictEqual } from 'node:util';
import { MusterError } from '../../../base/errors.ts';
import { plural } from '../../../base/wording.ts';
import type { Facts } from '../../../engine/plan/facts.ts';
import { withoutAlready } from '../../../engine/plan/result.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { takesSetup } from '../../../model/link.ts';
import { formatNodes } from '../../../model/names.ts';
import { nodesOf } from '../../../model/node.ts';
import type { Change, Draft, Step } from '../../../model/plan.ts';
import { narrows } from '../../../model/setup.ts';
import {
  gatewayOf,
  hasSoftware,
  joinsGroups,
  mountsVolumes,
  needsSetup,
  type Template,
} from '../../../model/template.ts';
import { setupStateOf } from '../../../model/view.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { requireSafeSlurm } from '../ansible/slurm-vulnerabilities.ts';
import { notesOnUnreadVars } from '../ansible/unread-vars.ts';
import { usesBuiltIn } from '../join/eligibility.ts';
import { describeFirewalls, withFirewallsDue } from './firewall.ts';
import { freshPools, scopeOf, withChangedNodesDue } from './scope.ts';

const allowanceMs = 3_600_000;

function describe(cluster: Cluster, subjects: string): Change[] {
  const { template } = cluster;
  const mounted = [...(mountsVolumes(template) ? ['volumes'] : []), ...(template.filesystems ? ['file systems'] : [])];
  const work = [
    ...(mounted.length > 0 ? [`mount the ${mounted.join(' and ')}`] : []),
    ...(hasSoftware(template) ? [`run ${template.setup?.playbook ?? 'the built-in playbook'}`] : []),
  ];
  return [
    ...describeFirewalls(cluster),
    { effect: 'change', subject: 'setup', text: `${work.join(' and ')} ${subjects}` },
  ];
}

function describeJoin(cluster: Cluster, pools: string[]): Change[] {
  const text =
    pools.length > 0 ? 'tell the servers of the workers, and join each as it answers' : 'update the list of nodes';
  return [...describeFirewalls(cluster), { effect: 'change', subject: 'setup', text }];
}

function then(draft: Draft, step: Step, changes: Change[]): Draft {
  return {
    ...draft,
    stages: [...draft.stages, [step]],
    changes: [...draft.changes, ...changes],
    result: withoutAlready(draft.result),
    allowanceMs: (draft.allowanceMs ?? 0) + allowanceMs,
  };
}

export function runsAnsible({ stages }: Pick<Draft, 'stages'>): boolean {
  return stages.flat().some((step) => step.kind === 'setup' || (step.kind === 'wake' && step.resume.length > 0));
}

/** Ends a plan with a setup if it adds or removes nodes. With `finishing`, also if an earlier setup left work. */
export function withSetup(planned: Draft, facts: Facts, finishing: boolean): Draft {
  if (!needsSetup(planned.cluster.template) || planned.destroys) return planned;
  const refirewalled = withFirewallsDue(planned, facts);
  const nodes = nodesOf(planned.cluster, facts.inventory.machines);
  const draft = withChangedNodesDue(refirewalled ?? planned, nodes);
  const { cluster } = draft;
  const steps = draft.stages.flat();
  const launches = steps.some(({ kind }) => kind === 'launch');
  const woken = poweredOn(draft);
  const configured = new Set(cluster.readiness?.configured);
  const state = setupStateOf(cluster, nodes);
  const due =
    launches ||
    refirewalled !== null ||
    draft.reconfigures === true ||
    steps.some(({ kind }) => kind === 'equip') ||
    (finishing && state !== 'done' && nodes.some((node) => node.state === 'running')) ||
    // Until a first setup, there is nobody to tell of a removal.
    (cluster.readiness !== undefined &&
      (steps.some(({ kind }) => kind === 'remove' || kind === 'resize' || kind === 'rename') ||
        nodes.some(
          ({ id, pool }) => woken.has(id ?? '') && !configured.has(id ?? '') && takesSetup(cluster.template, pool),
        )));
  if (!due) return draft;
  // A cluster that has such a Slurm already can still shrink, and be powered off and on.
  if (launches || draft.reconfigures === true) requireSafeSlurm(cluster.template);
  if (launches && facts.inventory.machines.length === 0) requireSshAccess(cluster);
  // The built-in playbook's record shows which nodes a failure has left out.
  const repeats = state === 'failed' && !usesBuiltIn(cluster.template);
  const all = repeats || !cluster.readiness || draft.reconfigures === true;
  const fresh = freshPools(cluster, nodes, steps);
  const leaving = steps.flatMap((step) => (step.kind === 'remove' ? step.pool : []));
  const changes = {
    all: () => describe(cluster, 'on every node'),
    scripts: () => describeJoin(cluster, fresh),
    playbook: () => describe(cluster, launches ? 'for the new nodes' : "to update the nodes' configuration"),
  }[all ? 'all' : scopeOf(cluster, nodes, fresh, leaving)]();
  const stages = draft.ordered ? betweenBatches(draft.stages) : draft.stages;
  return then({ ...draft, stages }, { kind: 'setup', all }, changes);
}

/** The machines would be paid for while the setup waited in vain. */
function requireSshAccess({ name, cloud, template, lastOperation }: Cluster): void {
  const { network, pools, access } = template;
  const { features, simulated } = definitionOf(cloud.provider);
  const isClosed =
    features.sshFrom === true &&
    !features.hostOnly &&
    !simulated &&
    network.kind === 'own' &&
    network.sshFrom.length === 0;
  const hasOtherWay = access?.proxyCommand !== undefined || joinsGroups(pools) || gatewayOf(template) !== undefined;
  if (!isClosed || hasOtherWay || !pools.some(({ publicIp }) => publicIp)) return;
  const again = lastOperation === null ? '' : ` and run \`muster up ${name} --update\``;
  throw new MusterError(
    'config',
    `${template.name}: network.ssh_from is empty, so the setup could not reach the nodes. ` +
      `Add the range that you connect from, as in \`ssh_from: [203.0.113.7/32]\`${again}, or pass --no-setup.`,
  );
}

/** A rolling rebuild sets each batch up before it takes the next one down. */
function betweenBatches(stages: Step[][]): Step[][] {
  let launched = false;
  return stages.flatMap((stage): Step[][] => {
    const isNext = launched && stage.some(({ kind }) => kind === 'remove');
    launched = stage.some(({ kind }) => kind === 'launch') || (launched && !isNext);
    return isNext ? [[{ kind: 'setup', all: false }], stage] : [stage];
  });
}

/** Lets work back onto the nodes that a plan drains, restarts and keeps. */
export function withReturn(draft: Draft): Draft {
  const restarted = draft.stages.flat().flatMap((step) => (step.kind === 'resize' && step.drain ? step.nodes : []));
  const undrain = restarted.flatMap(({ id, running }) => (running ? [id] : []));
  return undrain.length > 0 ? then(draft, { kind: 'wake', resume: [], undrain, always: true }, []) : draft;
}

export function poweredOn({ stages }: Draft): Set<string> {
  const steps = stages.flat().filter((step) => step.kind === 'power' && step.action === 'on');
  return new Set(steps.flatMap((step) => ('nodes' in step ? step.nodes.flatMap(({ id }) => id ?? []) : [])));
}

/** Puts nodes back to work: those that a plan powers on, and those in its scope that were left drained. */
export function withWaking(draft: Draft, facts: Facts, hasResume: boolean): Draft {
  const { cluster, scope } = draft;
  const woken = poweredOn(draft);
  const names = new Set(scope.nodes);
  const drained = new Set(cluster.drained);
  const nodes = nodesOf(cluster, facts.inventory.machines).filter(({ stray }) => !stray);
  const resumed =
    hasResume && cluster.readiness
      ? nodes.filter(({ id, pool }) => woken.has(id ?? '') && takesSetup(cluster.template, pool))
      : [];
  const undrained = nodes.filter(
    ({ id, name, pool, state }) =>
      id !== null &&
      drained.has(id) &&
      // A node that was powered on before its controller was has to wait for that.
      (woken.has(id) || (state === 'running' && (woken.size > 0 || names.has(name) || scope.pools.includes(pool)))),
  );
  if (resumed.length + undrained.length === 0) return draft;
  const changes: Change[] = [];
  const { elasticluster, playbook } = cluster.template.setup ?? {};
  const file = elasticluster && playbook ? 'resume.yml, or else the playbook,' : 'resume.yml';
  if (resumed.length > 0) {
    if (!runsAnsible(draft)) changes.push(...describeFirewalls(cluster));
    const pools = resumed.map(({ pool }) => pool);
    const text = {
      all: `run ${file} on every node`,
      scripts: `join ${formatNodes(resumed)} again`,
      playbook: `run ${file} for ${formatNodes(resumed)}`,
    }[scopeOf(cluster, nodes, pools)];
    changes.push({ effect: 'change', subject: 'setup', text });
  }
  if (undrained.length > 0)
    changes.push({ effect: 'change', subject: 'drain', text: `put ${formatNodes(undrained)} back to work` });
  const ids = (group: typeof nodes): string[] => group.flatMap(({ id }) => id ?? []);
  return then(draft, { kind: 'wake', resume: ids(resumed), undrain: ids(undrained) }, changes);
}

/** `edited` is the cluster's template as the config has it now, if it does. `extraArgs` are for this run alone. */
export function planSetup(facts: Facts, edited: Template | undefined, extraArgs: string[] = []): Draft {
  const template = edited ? withEditsOf(edited, facts.cluster) : facts.cluster.template;
  const cluster = { ...facts.cluster, template };
  const { name } = cluster;
  const nodes = nodesOf(cluster, facts.inventory.machines).filter(
    ({ stray, pool }) => !stray && takesSetup(template, pool),
  );
  const idle: Draft = {
    cluster,
    stages: [],
    changes: [],
    notes: [],
    scope: { pools: [], nodes: nodes.map((node) => node.name) },
    result: `${name} has no groups, no playbook and nothing to mount, and so needs no setup.`,
  };
  if (!needsSetup(template)) return idle;
  const base = withFirewallsDue(idle, facts) ?? idle;

  const running = nodes.filter(({ state }) => state === 'running');
  if (running.length === 0)
    throw new MusterError('refused', `${name} has no running node to set up. See \`muster ls ${name}\`.`);
  requireSafeSlurm(template);
  const rest = nodes.filter(({ state }) => state !== 'running');
  const edits: Change[] = isDeepStrictEqual(template, facts.cluster.template)
    ? []
    : [
        {
          effect: 'change',
          subject: 'record',
          text: 'take the groups, vars, setup, drain and SSH settings of the edited template',
        },
      ];
  return then(
    {
      ...base,
      changes: edits,
      notes: [
        ...(rest.length > 0 ? [`Not running, and left out: ${formatNodes(rest)}.`] : []),
        ...base.notes,
        ...notesOnUnreadVars(template),
      ],
      result: narrows(extraArgs)
        ? `${name}: the arguments limited the playbook, so this run does not count as a setup.`
        : `${name}: ${plural(running.length, 'node')} ${running.length === 1 ? 'is' : 'are'} set up.`,
    },
    { kind: 'setup', all: true, ...(extraArgs.length > 0 && { extraArgs }) },
    describe(cluster, `on ${formatNodes(running)}${extraArgs.length > 0 ? ', with the arguments given' : ''}`),
  );
}

/** Where the cloud has no firewall to update, `ssh_from` is a matter of the nodes alone. */
function withEditsOf(edited: Template, { template, cloud }: Cluster): Template {
  const { sshFrom } = (definitionOf(cloud.provider).features.sshFrom === false ? edited : template).network;
  return { ...withSoftwareOf(edited, template), network: { ...template.network, sshFrom } };
}

/** What runs on the machines may be fixed without starting them anew. */
function withSoftwareOf(edited: Template, { access: _, setup: __, ...template }: Template): Template {
  const pools = template.pools.map((pool) => {
    const source = edited.pools.find(({ name }) => name === pool.name);
    if (!source) return pool;
    const { drain: ___, drainTimeoutMs: ____, secretVars: _____, ...hardware } = pool;
    const { groups, vars, secretVars, drain, drainTimeoutMs } = source;
    return {
      ...hardware,
      groups,
      vars,
      ...(secretVars && { secretVars }),
      ...(drain && { drain }),
      ...(drainTimeoutMs && { drainTimeoutMs }),
    };
  });
  return {
    ...template,
    pools,
    ...(edited.access && { access: edited.access }),
    ...(edited.setup && { setup: edited.setup }),
  };
}
