import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import * as fc from 'fast-check';
import { builtInGroups } from '../../../config/built-in.ts';
import { parseConfig } from '../../../config/parse.ts';
import { starter } from '../../../config/starters.ts';
import { noSecrets } from '../../../model/secrets.ts';
import { sharedDataOf, volumeHolding } from '../../../model/shared-data.ts';
import { providers } from '../../../providers/registry.ts';
import { concealer, secretValuesOf } from '../secret-vars.ts';
import { checkSetup, hasResume, notesOnGroups } from './check.ts';
import { environmentFor } from './environment.ts';
import { faultsOfGroups, faultsOfImages } from './groups.ts';
import { slurmVulnerabilitiesOf } from './images.ts';
import { iniInventory } from './ini-inventory.ts';
import { inventoryOf } from './inventory.ts';
import { withPmixOf } from './pmix.ts';
import { notesOnUnreadVars } from './unread-vars.ts';

const folder = mkdtempSync(join(tmpdir(), 'muster-test-'));
after(() => rmSync(folder, { recursive: true }));
for (const name of ['key', 'ssh', 'ansible-playbook']) writeFileSync(join(folder, name), '', { mode: 0o700 });
process.env.PATH = folder;
delete process.env.SSH_AUTH_SOCK;

function load(text: string) {
  const { templates, problems } = parseConfig(text, join(folder, 'muster.yaml'));
  assert.deepEqual(problems, []);
  return templates[0];
}

function template(pools: Record<string, object>, keys = {}) {
  const sized = Object.entries(pools).map(([name, pool]) => [name, { count: 1, size: 'small', ...pool }]);
  const login = { user: 'admin', key: 'key' };
  const lab = { cloud: 'sim', image: 'debian-12', login, pools: Object.fromEntries(sized), ...keys };
  return load(JSON.stringify({ clouds: { sim: { provider: 'demo' } }, templates: { lab } }));
}

const node = (pool: string, number: number, state = 'running'): any => {
  const name = pool + String(number).padStart(3, '0');
  return { name, pool, number, state, id: `i-${name}`, type: 't3', privateIp: `10.0.0.${number}`, publicIp: null };
};

function inventory(of, nodes, fresh: string[] = []): any {
  const cluster = { name: 'lab', id: 'id', template: of, wanted: nodes };
  return inventoryOf({
    cluster,
    nodes,
    fresh,
    routeTo: ({ name }) => ({ host: `lab.${name}`, options: ['-F', 'a b'] }),
  });
}

test('only running nodes are hosts, and all are listed', () => {
  const pools = { 'big-mem': { groups: ['work', 'all'], vars: { a: 1 } }, big_mem: { groups: ['work'] }, gpu: {} };
  const nodes = [node('big-mem', 1), node('big-mem', 2, 'stopped'), node('big_mem', 1)];
  const { all, _meta, ...groups } = inventory(template(pools), nodes, ['big-mem002', 'big_mem001']);
  assert.deepEqual(groups, {
    muster_new: { hosts: ['big_mem001'] },
    work: { hosts: ['big-mem001', 'big_mem001'] },
    pool_big_mem_: { hosts: ['big-mem001'] },
    pool_big_mem: { hosts: ['big_mem001'] },
    pool_gpu: { hosts: [] },
  });
  const { ansible_ssh_args, ...vars } = _meta.hostvars['big-mem001'];
  assert.match(ansible_ssh_args, /^-F 'a b' -o StrictHostKeyChecking=accept-new/);
  assert.deepEqual(vars, {
    a: 1,
    ansible_host: 'lab.big-mem001',
    ansible_user: 'admin',
    muster_pool: 'big-mem',
    muster_private_ip: '10.0.0.1',
    muster_public_ip: null,
    muster_id: 'i-big-mem001',
    muster_type: 't3',
    muster_volumes: [],
    muster_baked: [],
  });
  assert.deepEqual(
    all.vars.muster_nodes.map(({ running }) => running),
    [true, false, true],
  );
  assert.deepEqual([all.vars.muster_pools['big-mem'].count, all.vars.muster_subnet], [2, '10.0.0.0/16']);
});

test("a pool's user goes before the login's", () => {
  const { a001, b001 } = inventory(template({ a: { user: 'rocky' }, b: {} }), [node('a', 1), node('b', 1)])._meta
    .hostvars;
  assert.deepEqual([a001.ansible_user, b001.ansible_user], ['rocky', 'admin']);
});

test('an inventory grows in step with its nodes', () => {
  const lab = template({ compute: { groups: ['slurm_worker'] } });
  const size = (length: number) =>
    JSON.stringify(
      inventory(
        lab,
        Array.from({ length }, (_, index) => node('compute', index + 1)),
      ),
    ).length;
  assert.ok(size(1000) < 11 * size(100));
});

test('any value comes back as it was, with no Jinja left unmarked', () => {
  const lab = template({ compute: {} });
  const text = fc.string({ unit: fc.constantFrom('{', '%', '#', '}', 'a') });
  const values = fc.oneof(text, fc.array(text), fc.record({ deep: fc.array(text) }, { noNullPrototype: true }));
  const property = fc.property(values, (value) => {
    lab.pools[0].vars = { value };
    const written = JSON.stringify(inventory(lab, [node('compute', 1)])._meta.hostvars.compute001.value);
    assert.deepEqual(
      JSON.parse(written, (_, inner) => inner.__ansible_unsafe ?? inner),
      value,
    );
    assert.doesNotMatch(written.replace(/\{"__ansible_unsafe":"[^"]*"\}/g, ''), /\{[{%#]/);
  });
  fc.assert(property, { seed: 7 });
});

test('the check refuses what could not be set up', async () => {
  const refuses = (of, message: RegExp) => assert.rejects(checkSetup(of), { kind: 'config', message });
  const [master, worker] = [{ groups: ['slurm_master'] }, { groups: ['slurm_worker'] }];
  await refuses(template({ a: { groups: ['slurm_workers'] } }), /pools\.a\.groups.*Did you mean slurm_worker\?/);
  await refuses(template({ a: worker, b: { ...master, count: 0 } }), /slurm_worker needs a node in slurm_master/);
  await refuses(template({ a: master, b: master }), /slurm_master takes one node, but would have 2, in a and b/);
  await refuses(template({ a: { ...master, image: 'windows-2025' } }), /cannot set up Windows/);
  await refuses(template({ a: master }, { login: undefined }), /needs a login/);
  await refuses(template({ a: master }, { login: { user: 'a', key: 'lost' } }), /no private key at .*lost/);
  await refuses(template({ a: {} }, { setup: { playbook: '.' } }), /no playbook to read/);
  await refuses(template({ a: { groups: ['_meta'] } }, { setup: { playbook: 'key' } }), /cannot be named _meta/);
  await refuses(template({ a: master }, { setup: { command: 'play -v' } }), /needs play, .*Fix setup\.command/);
  process.env.PATH = '/nowhere';
  await refuses(template({ a: master }), /needs ansible-playbook.*\n.*needs ssh/);
  process.env.PATH = folder;
});

test('the check names a Slurm that would let a user become root', async () => {
  const keys = { image: 'ubuntu-22.04', proxy_command: 'x', vars: { users_accounts: [{ name: 'ben' }] } };
  assert.match((await checkSetup(template({ a: { groups: ['slurm_master'] } }, keys))).join(), /ben become root/);
});

test('the check notes a cluster that lets nobody in', async () => {
  const open = { a: { groups: ['common'], public_ip: true } };
  assert.match((await checkSetup(template({ a: { groups: ['common'] } }))).join(), /No node has a public address/);
  assert.match((await checkSetup(template(open))).join(), /ssh_from is empty/);
  assert.deepEqual(await checkSetup(template(open, { network: { ssh_from: ['203.0.113.0/24'] } })), []);
  assert.deepEqual(await checkSetup({ ...template(open), network: { kind: 'existing', ids: ['x'], sshFrom: [] } }), []);
  assert.deepEqual(
    [{}, { setup: { playbook: 'x' } }].map((keys) => hasResume(template(open, keys))),
    [true, false],
  );
});

test("a setting is the template's, else the environment's, else the file's, else Muster's", () => {
  const forks = (setup: object, inherited = {}) =>
    environmentFor(template({ a: {} }, { setup: { playbook: 'x', ...setup } }), inherited).ANSIBLE_FORKS;
  writeFileSync(join(folder, 'ansible.cfg'), '[defaults]\n#forks = 2\n');
  assert.equal(forks({}), '25');
  writeFileSync(join(folder, 'ansible.cfg'), '[defaults]\r\nforks = 2\r\n');
  assert.equal(forks({}), undefined);
  assert.equal(forks({}, { ANSIBLE_FORKS: '3' }), '3');
  assert.equal(forks({ forks: 4 }, { ANSIBLE_FORKS: '3' }), '4');
  assert.equal(forks({ forks: 4, elasticluster: true }, { ANSIBLE_FORKS: '3' }), '3');
});

test("a secret is the config's, else the environment's, and one that is missing is named", async () => {
  const lab = template({ a: { groups: ['common'], secret_vars: { db: 'TEST_DB' } } });
  await assert.rejects(checkSetup(lab), { kind: 'config', message: /secret_vars\.db: TEST_DB has no value/ });
  process.env.TEST_DB = 'outer';
  assert.deepEqual(secretValuesOf(lab, noSecrets()), { TEST_DB: 'outer' });
  const variables = new Map([['TEST_DB', 'inner']]);
  assert.deepEqual(secretValuesOf(lab, { ...noSecrets(), variables }), { TEST_DB: 'inner' });
  assert.doesNotMatch(JSON.stringify(inventory(lab, [node('a', 1)])), /outer|"db"/);
  process.env.SLACK_BOT_TOKEN = 'xoxb-test';
  const nosy = template({ a: { secret_vars: { token: 'SLACK_BOT_TOKEN' } } });
  assert.throws(() => secretValuesOf(nosy, noSecrets()), /has no value/);
});

test('a secret is concealed as it is, in JSON, and line by line', () => {
  const noise = fc.string({ unit: fc.constantFrom(...'.*([\\"\' $\n\té'.split('')) });
  const property = fc.property(noise, (middle) => {
    const secret = `QQQQ${middle}ZZZZ`;
    const said = [secret, JSON.stringify(secret), encodeURIComponent(secret), secret.split('\n').at(-1)].join(' and ');
    assert.match(concealer({ secret, empty: '' })(`It is ${said}`), /^It is \[secret\] and [^QZ]*$/);
  });
  fc.assert(property, { seed: 7 });
});

test('no name or value adds a line to the INI inventory', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a[]{}=#\'" \n\r\v\x1c\x85\u2028'.split('')) });
  const property = fc.property(fc.dictionary(text, text), (vars) => {
    assert.match(iniInventory(new Map([['a001', vars]])), /^\[all\]\na001[ -~]*\n$/);
  });
  fc.assert(property, { seed: 7 });
});

test("the built-in playbook says what it lacks of ElastiCluster's", async () => {
  const keys = { setup: { elasticluster: true }, proxy_command: 'x' };
  const ganglia = template({ a: { groups: ['ganglia_master'] } }, keys);
  await assert.rejects(checkSetup(ganglia), /named ganglia_master.*\n.*ELASTICLUSTER_PLAYBOOKS=DIR.*--no-setup/);
  assert.match((await notesOnGroups(ganglia)).join(), /no group named ganglia_master/);
  const vars = { allow_reboot: 'yes', slurm_taskplugin: 'task/cgroup', ansible_user: 'x', upgrade: 'no' };
  assert.deepEqual(notesOnUnreadVars(template({ a: { groups: ['slurm_master'], vars } }, keys)), [
    'The built-in playbook does not read these variables: allow_reboot, upgrade.',
  ]);
});

const starters = (scheduler: string) =>
  providers.flatMap((provider: any) => (provider.starter ? starter({ scheduler, provider, key: 'id_ed25519' }) : []));

test('the starters and the examples name no image whose Slurm has a hole', () => {
  const examples = new URL('../../../../../../examples/', import.meta.url);
  const texts = readdirSync(examples).map((name) => readFileSync(new URL(name, examples), 'utf8'));
  const images = [...texts, ...starters('slurm')].flatMap((text) => text.match(/(?<=image: )\S+/g) ?? []);
  assert.ok(images.length > 5);
  assert.deepEqual(images.filter(slurmVulnerabilitiesOf), []);
});

test("an image's name tells of a hole in its Slurm, in each cloud's spelling", () => {
  const holed = `ubuntu-22.04,Ubuntu 20.04 LTS,ubuntu2204,Canonical/ubuntu-22_04-lts/server,custom:jammy,debian-11
    Canonical/0001-com-ubuntu-server-jammy/22_04-lts-gen2,Debian/debian-11/11-gen2,rocky-9,rockylinux-9,AlmaLinux 8.10
    resf/rockylinux-x86_64/9-base,resf/rockylinux-aarch64/9-base,RedHat/RHEL/9-lvm-gen2,CentOS-Stream-9`;
  const others = `ubuntu-24.04,Canonical/ubuntu-24_04-lts/server,ubuntu-24.04-20220411,debian-12,debian-13,rocky-10
    Canonical/0001-com-ubuntu-pro-jammy/pro-22_04-lts,resf/rockylinux-x86_64/10-base,ami-0220400000000009,base`;
  const [bad, good] = [holed, others].map((text) => text.split(/,|\n +/));
  assert.deepEqual([...bad, ...good].filter(slurmVulnerabilitiesOf), bad);
});

for (const scheduler of ['slurm', 'kubernetes']) {
  test(`the ${scheduler} starter loads, and the built-in playbook can set all of its pools up`, () => {
    assert.equal(starters(scheduler).length, 3);
    for (const template of starters(scheduler).map((text) => load(text))) {
      const { pools } = template;
      assert.deepEqual(pools[1].groups, [`${scheduler}_worker`]);
      assert.deepEqual(faultsOfGroups({ pools: pools.map((pool) => ({ ...pool, count: 1 })) }, builtInGroups()), []);
      const onVolumes = pools.flatMap((pool) =>
        sharedDataOf(template, pool.name).flatMap(({ path }) => (volumeHolding(pool, path) ? path : [])),
      );
      assert.deepEqual(onVolumes.toSorted(), ['/home', ...(scheduler === 'slurm' ? ['/var/spool/slurmctld'] : [])]);
    }
  });
}

test('a group is refused on an image that has no packages for it, unless the image has the software', () => {
  const faults = (image: string, group: string, vars = {}) =>
    faultsOfImages(template({ a: { groups: [group], vars, image } }).pools).join();
  for (const image of ['amazon-linux-2023', 'al2023-ami-2023.6-kernel-6.1-x86_64', 'amzn2-ami-hvm'])
    for (const group of ['slurm_master', 'slurm_submit', 'desktop']) assert.match(faults(image, group), /has no EPEL/);
  assert.equal(faults('amazon-linux-2023', 'kubernetes_master'), '');
  assert.equal(faults('amazon-linux-2023', 'slurm_master', { slurm_patched: true }), '');
  assert.equal(faults('almalinux-9', 'slurm_master'), '');
  assert.match(faults('amazon-linux-2023', 'containers'), /containers needs packages from EPEL/);
  assert.match(faults('amazon-linux-2023', 'gpu'), /gpu cannot install NVIDIA's driver on Amazon Linux/);
  assert.equal(faults('Deep Learning Base OSS Nvidia Driver GPU AMI (Amazon Linux 2023)', 'gpu'), '');
  assert.match(faults('debian-13-arm64-20260101', 'containers'), /no package for Debian on Arm/);
  assert.equal(faults('debian-13-arm64-20260101', 'containers', { containers_deb_url: 'file:///srv/a.deb' }), '');
});

test("a pool in mpi gives PMIx to the images of Slurm's other pools", () => {
  const varsBeside = (groups: string[]) => {
    const whole = template({ a: { groups }, b: { groups: ['slurm_worker'] }, c: { groups: ['desktop'] } });
    return whole.pools.map((pool) => withPmixOf(whole, pool).vars.slurm_pmix);
  };
  assert.deepEqual(varsBeside(['slurm_worker', 'mpi']), [undefined, true, undefined]);
  assert.deepEqual(varsBeside(['slurm_worker']), [undefined, undefined, undefined]);
});

test("no role's script names a variable that Ansible would expand on its way", () => {
  // The command module expands `$NAME` and `${NAME}` in its arguments, from root's environment.
  const roles = new URL('../../../../../../ansible/roles/', import.meta.url);
  const scripts = readdirSync(roles, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.sh'));
  assert.ok(scripts.length > 8);
  for (const name of scripts)
    assert.doesNotMatch(
      readFileSync(new URL(name, roles), 'utf8'),
      /\$\{?(HOME|PWD|USER|LOGNAME|SHELL|SUDO_\w+)\b(?!:)/,
      name,
    );
});
