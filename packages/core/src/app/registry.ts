import { createRegistry, type Feature, type Registry } from '../engine/feature.ts';
import { access } from '../features/access/feature.ts';
import { activity } from '../features/activity/feature.ts';
import { adopt } from '../features/adopt/feature.ts';
import { audit } from '../features/audit/feature.ts';
import { clusters } from '../features/clusters/feature.ts';
import { config } from '../features/config/feature.ts';
import { cost } from '../features/cost/feature.ts';
import { diagnosis } from '../features/diagnosis/feature.ts';
import { drain } from '../features/drain/feature.ts';
import { filesystems } from '../features/filesystems/feature.ts';
import { gateways } from '../features/gateways/feature.ts';
import { images } from '../features/images/feature.ts';
import { incidents } from '../features/incidents/feature.ts';
import { jobs } from '../features/jobs/feature.ts';
import { keys } from '../features/keys/feature.ts';
import { leases } from '../features/leases/feature.ts';
import { nodes } from '../features/nodes/feature.ts';
import { operations } from '../features/operations/feature.ts';
import { policies } from '../features/policies/feature.ts';
import { repair } from '../features/repair/feature.ts';
import { setup } from '../features/setup/feature.ts';
import { sizes } from '../features/sizes/feature.ts';
import { stacks } from '../features/stacks/feature.ts';
import { store } from '../features/store/feature.ts';
import { volumes } from '../features/volumes/feature.ts';

/** Help lists commands in this order, hooks are called in it, and a record holds its fields in it. */
export const features: readonly Feature[] = [
  config,
  sizes,
  clusters,
  nodes,
  drain,
  setup,
  leases,
  adopt,
  cost,
  volumes,
  access,
  gateways,
  policies,
  stacks,
  images,
  operations,
  keys,
  store,
  audit,
  jobs,
  activity,
  diagnosis,
  incidents,
  repair,
  filesystems,
];

export const registry: Registry = createRegistry(features);
