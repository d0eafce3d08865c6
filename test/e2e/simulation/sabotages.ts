import type { Sabotage } from './bundle.ts';

/** Ways to break the product, each with the failure that the simulation must then report. `plain` ones need no feature. */
export const sabotages: Record<string, Sabotage & { caught: RegExp; plain?: boolean }> = {
  'a runner that forgets what an earlier run may have launched': {
    file: 'engine/runner/settle.ts',
    sound: /unsettledLaunches\(run\.history\)/,
    broken: '[]',
    caught: /doubled|lost track|did not succeed|claimed/,
    plain: true,
  },
  'a store that ignores the writer in the cloud': {
    file: 'engine/writer/check.ts',
    sound: /isByThisStore && writer\.adoption === cluster\.adoption/,
    broken: 'true',
    caught: /that another had adopted/,
  },
  'a runner that does not wait for machines to get there': {
    file: 'engine/runner/wait-for-state.ts',
    sound: /(?<=wait\.includes\(state\)\) return )'wait'/,
    broken: "'done'",
    caught: /claimed a success|did not succeed/,
    plain: true,
  },
  'a runner that believes an empty listing': {
    file: 'engine/runner/empty-listing.ts',
    sound: /machines\.length === 0 && this\.#expectsAny\(\)/,
    broken: 'false',
    caught: /doubled|claimed a success|Not shown: it started/,
    plain: true,
  },
  'a runner that lets every pool spread': {
    file: 'features/nodes/placement/freedom.ts',
    sound: /spreads\(pool\)/,
    broken: 'true',
    caught: /was split/,
    plain: true,
  },
  'a step that declares no erasure': {
    file: 'features/nodes/hooks.ts',
    sound: /(?<=erases: )diskErasures\(planState, step\.nodes\)/,
    broken: '[]',
    caught: /Not shown: it erased the used disk/,
  },
  'a runner that waits for no job': {
    file: 'features/drain/steps/pool-drain.ts',
    sound: /!holders\.has\(name\)/,
    broken: 'true',
    caught: /Not shown: it ended job/,
  },
  'a step that declares no taking': {
    file: 'features/volumes/effects.ts',
    sound: /!thing \|\| thing\.clusterId === plan\.cluster\.id/,
    broken: 'true',
    caught: /Not shown: it took/,
  },
  'a destroy that leaves the mount targets': {
    file: 'features/filesystems/steps/connect.ts',
    sound: /volume\.shared && isOwnVolume\(volume, cluster\)/,
    broken: 'false',
    caught: /destroy in fair weather did not succeed/,
  },
  'a plan that counts the cheapest size': {
    file: 'engine/cost/project.ts',
    sound: /Math\.max\(\.\.\.prices\)/,
    broken: 'Math.min(...prices)',
    caught: /Not shown: it left a rate/,
  },
  'a runner that replaces any failed machine': {
    file: 'model/failed-nodes.ts',
    sound: /id !== null && neverRan\?\.includes\(id\) === true/,
    broken: 'true',
    caught: /No right: \w+ erased the used disk/,
  },
  'a check that lets shared data go': {
    file: 'engine/effects/check/data.ts',
    sound: /!consent\.eraseShared/,
    broken: 'false',
    caught: /No right: .* with no --erase-shared/,
  },
  'a check that ignores the budget': {
    file: 'engine/effects/check/check.ts',
    sound: /checkBudget\(effects, limits\)/,
    broken: 'null',
    caught: /No right: .* budget/,
  },
  "a check that ignores Slack's rules": {
    file: 'engine/effects/check/check.ts',
    sound: /checkRights\(effects, actor\)/,
    broken: 'null',
    caught: /No right: U\w+ (lacks|went past)/,
  },
  "a lease that goes by this machine's clock": {
    file: 'features/policies/tick/cloud-time.ts',
    sound: /leadMs <= toleranceMs/,
    broken: 'true',
    caught: /No right: policy:lease acted before/,
  },
};
