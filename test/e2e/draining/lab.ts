import assert from 'node:assert/strict';
import { labConfig } from '../../fakes/aws/lab-config.ts';
import { eventually, type Sandbox } from '../../support/sandbox.ts';

/** A template `lab` on moto, with no groups, so that nothing dials a node. `compute` is its one pool's further keys. */
export function drainedConfig(compute: string): string {
  return labConfig(`    pools:
      compute: {size: t3.small, public_ip: true, ${compute}}
`);
}

export async function latestOperation(user: Sandbox): Promise<any> {
  return (await user.json('ops')).operations[0];
}

export function untilState(user: Sandbox, state: string): Promise<any> {
  return eventually(async () => {
    const operation = await latestOperation(user);
    assert.equal(operation.state, state);
    return operation;
  });
}
