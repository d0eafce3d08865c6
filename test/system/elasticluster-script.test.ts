import '../fakes/hosts/isolate.ts';
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { RunInstancesCommand } from '@aws-sdk/client-ec2';
import { plainImage } from '../fakes/aws/images.ts';
import { startAws } from '../fakes/aws/server.ts';
import { musterBin, Sandbox } from '../support/sandbox.ts';
import { zipOf } from '../support/zip.ts';

// It runs with no way out of the machine, so even a setup that began by mistake could not dial moto's addresses.

const config = (url: string, region: string) => `[cloud/mock]
provider=ec2_boto
ec2_url=${url}
ec2_region=${region}
ec2_access_key=testing
ec2_secret_key=never-exported

[login/me]
image_user=debian
user_key_name=mine
user_key_private=~/.ssh/id_ed25519
user_key_public=~/.ssh/id_ed25519.pub

[setup/batch]
provider=ansible
frontend_groups=slurm_master
compute_groups=slurm_worker

[cluster/batch]
cloud=mock
login=me
setup=batch
security_group=default
image_id=${plainImage}
flavor=t3.small
frontend_nodes=1
compute_nodes=4
`;

const script = `set -eu
elasticluster start batch --name night --nodes 1:compute --no-setup
elasticluster list-nodes night --json > started.json
yes | elasticluster resize night --add 2:compute --remove 1:compute --no-setup
elasticluster pause night --yes
elasticluster list-nodes night --json > paused.json
elasticluster resume night
elasticluster export night
elasticluster -s colleague import night.zip --rename day
elasticluster -s colleague list-nodes day --json > imported.json
elasticluster -s colleague stop day < /dev/null || echo "unanswered: $?"
echo y | elasticluster -s colleague stop day
`;

test('a script for ElastiCluster runs to its end through a link of that name', async (t) => {
  const aws = await startAws();
  t.after(() => aws.stop());
  const user = new Sandbox(t, undefined, aws.env);
  const at = (...parts: string[]) => join(user.folder, ...parts);
  for (const folder of ['bin', '.elasticluster']) mkdirSync(at(folder));
  symlinkSync(musterBin, at('bin', 'muster'));
  symlinkSync(at('bin', 'muster'), at('bin', 'elasticluster'));
  writeFileSync(at('.elasticluster', 'config'), config(aws.url, aws.region));
  writeFileSync(at('night.sh'), script);
  user.env.PATH = [at('bin'), dirname(process.execPath), user.env.PATH].join(':');
  user.command = ['sh'];

  const { stdout } = await user.run('night.sh');
  const nodesIn = (file: string) => Object.values<any[]>(JSON.parse(readFileSync(at(file), 'utf8')).nodes).flat();
  const states = (file: string) =>
    nodesIn(file)
      .map(({ name, state }) => `${name} ${state}`)
      .toSorted();
  assert.match(stdout, /Default ssh to node: frontend001\n/);
  assert.deepEqual(states('started.json'), ['compute001 running', 'frontend001 running']);
  assert.deepEqual(states('paused.json'), ['compute001 stopped', 'compute002 stopped', 'frontend001 stopped']);
  assert.deepEqual(states('imported.json'), ['compute001 running', 'compute002 running', 'frontend001 running']);
  const ids = (file: string) => nodesIn(file).map((node) => node.instance_id);
  assert.deepEqual(ids('imported.json'), ids('paused.json'));
  assert.match(stdout, /unanswered: 75\n[^]*day is destroyed/);
  assert.deepEqual(await aws.instances(), []);

  await t.test('a zip that ElastiCluster made is imported, with its keys', async () => {
    const launch = { ImageId: plainImage, InstanceType: 't3.small', MinCount: 1, MaxCount: 1 } as const;
    const id = (await aws.ec2.send(new RunInstancesCommand(launch))).Instances![0].InstanceId;
    const privateKey = '-----BEGIN RSA PRIVATE KEY-----\nnot really\n';
    const zip = zipOf({
      'old.yaml': `name: old\ntemplate: batch\nnodes:\n  frontend:\n  - {name: frontend001, instance_id: ${id}}\n`,
      'old.known_hosts': '',
      id_rsa: privateKey,
      'id_rsa.pub': readFileSync(at('.ssh', 'id_ed25519.pub'), 'utf8'),
    });
    writeFileSync(at('old.zip'), zip);
    user.command = [at('bin', 'elasticluster')];
    await user.run('import old.zip');
    const listed = JSON.parse((await user.run('list-nodes old --json')).stdout);
    assert.deepEqual([listed.nodes.frontend[0].instance_id, listed.nodes.frontend[0].state], [id, 'running']);
    assert.equal(readFileSync(listed.user_key_private, 'utf8'), privateKey);
  });
});
