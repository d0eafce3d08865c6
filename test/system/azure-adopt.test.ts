import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { addInheritedCluster } from '../fakes/azure/arm/inherited.ts';
import { stageAzure } from '../fakes/azure/stage.ts';
import { Sandbox } from '../support/sandbox.ts';

const { azure } = await stageAzure();

test("the built muster adopts ElastiCluster's VMs, adds one beside them, and destroys only the nodes", async (t) => {
  const config = `clouds:
  london: ${JSON.stringify({ provider: 'azure', ...azure.settings })}
templates:
  old:
    cloud: london
    image: debian/debian-12/12-gen2/latest
    login: {user: ubuntu, key: ~/.ssh/id_ed25519}
    network: {nat: false, ssh_from: 0.0.0.0/0}
    pools:
      compute: {count: 2, size: Standard_D2s_v5, public_ip: true}
`;
  const user = new Sandbox(t, config, azure.env);
  const { group } = addInheritedCluster(azure, 'old', ['compute001', 'compute002']);
  const compute = [1, 2, 3].map((n) => ({ name: `compute00${n}`, instance_id: ['old', `old-compute00${n}`] }));
  writeFileSync(join(user.folder, 'old.json'), JSON.stringify({ name: 'old', template: 'old', nodes: { compute } }));

  const adopted = await user.run('adopt old --from-elasticluster --storage . --yes');
  assert.match(adopted.stdout, /no such machine: compute003/);
  await user.run('scale old compute=3 --yes');
  assert.deepEqual(await user.states('old'), { compute001: 'running', compute002: 'running', compute003: 'running' });

  const { stdout, stderr } = await user.run('destroy old --yes');
  assert.match(stdout + stderr, /resource group old stays, with 3 resources/);
  const left = (await azure.leftovers()).map((id: string) => id.replace(group, '').split('/').at(-1));
  assert.deepEqual(new Set(left), new Set(['', 'bootcompute001', 'bootcompute002', 'main', 'net']));
});
