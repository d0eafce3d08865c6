import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { findingsOf } from '../../engine/report/config.ts';
import { versionOf } from '../files.ts';
import { loadConfig } from '../load.ts';
import { parseConfig } from '../parse.ts';
import { toYaml } from '../to-yaml.ts';
import { parseElasticluster } from './translate.ts';

const example = readFileSync(new URL('../../../../../examples/elasticluster.conf', import.meta.url), 'utf8');

const clouds = {
  aws: 'provider = ec2_boto\nec2_url = https://ec2.eu-west-1.amazonaws.com\nec2_region = eu-west-1',
  azure: 'provider = azure',
  openstack: 'provider = openstack',
  opennebula: 'provider = opennebula',
};

/** A cluster `lab` of one `work` node. Sections may be repeated, so `more` adds to any of them. */
function lab(more = '', cloud = clouds.aws) {
  return `[cloud/c]\n${cloud}
[login/l]\nimage_user = ubuntu\nuser_key_name = k\nuser_key_private = /k\nuser_key_public = /k.pub
[setup/s]\nwork_groups = common
[cluster/lab]\ncloud = c\nlogin = l\nsetup = s\nflavor = small\nimage_id = ubuntu-24.04\nwork_nodes = 1\n${more}\n`;
}

/** Whatever is read must also come back the same from its conversion, in which no secret stands. */
function read(text: string, env = {}) {
  const config = parseElasticluster([{ file: '/etc/config', text }], '/etc/config', env);
  const said = findingsOf(config).join('\n');
  const yaml = config.conversion && toYaml(config.conversion.document);
  if (config.clouds.length > 0 && !said.includes('`up` will refuse')) {
    const again = parseConfig(yaml, '/elsewhere/muster.yaml');
    assert.deepEqual(
      [again.problems, again.clouds, again.templates, again.elasticlusterStorage],
      [[], config.clouds, config.templates, config.elasticlusterStorage],
    );
  }
  assert.doesNotMatch(JSON.stringify([config, yaml, said]), /hush/);
  return { ...config, said, template: config.templates[0], pool: config.templates[0]?.pools[0] };
}

test('the example gives its pools, drops the cluster with a dangling login, and warns of old spellings', () => {
  const { clouds, template, secrets, said } = read(example, { EC2_ACCESS_KEY: 'hush1', EC2_SECRET_KEY: 'hush2' });
  assert.deepEqual(
    template.pools.map(({ name, count, required, sizes, groups, vars }) => [
      name,
      count,
      required,
      sizes,
      groups,
      vars,
    ]),
    [
      ['frontend', 1, null, ['c5.large'], ['slurm_master'], { multiuser_cluster: 'yes' }],
      ['compute', 8, 4, ['c5.large'], ['slurm_worker'], { multiuser_cluster: 'yes', Scratch_Dir: '/scratch' }],
      ['big-mem', 2, null, ['r5.4xlarge'], ['slurm_worker'], { multiuser_cluster: 'yes' }],
    ],
  );
  assert.equal(template.pools[0].userData, '#!/bin/sh\necho 100% ready');
  assert.deepEqual(template.login, { user: 'ubuntu', key: join(homedir(), '.ssh/id_rsa') });
  assert.deepEqual(template.network, { kind: 'existing', ids: ['default'], sshFrom: [] });
  assert.deepEqual(
    clouds.map(({ settings }) => settings),
    [{ region: 'eu-west-1' }, { auth_url: 'https://cloud.example.org:5000/v3', user: 'hpc', project: 'hpc-physics' }],
  );
  assert.deepEqual([...secrets.clouds.values()], [{ id: 'hush1', secret: 'hush2' }, { secret: 'not#a;comment' }]);
  assert.match(said, /config:15: warning: \[cloud\/campus\] tenant_name: .*Rename it to project_name/);
  assert.match(said, /warning: \[cluster\/slurm\] setup_provider: .*Rename it to setup\./);
  assert.match(said, /\[cluster\/old\] login: There is no \[login\/centos\].* The cluster old is ignored\./);
  assert.equal(said.split('\n').length, 3);
  assert.match(read(example).said, /ec2_secret_key: EC2_SECRET_KEY is not set/);
});

test("AWS's settings", () => {
  const { clouds, template, said } = read(
    lab(`network_ids = subnet-0000000a\nsecurity_group = ssh\nboot_disk_size = 50\nbig_nodes = 2
[cluster/lab/big]\nnetwork_ids = inner\nprice = 0.08\nboot_disk_type = io1\nboot_disk_iops = 500\nplacement_group = p
image_user = rocky\n[setup/s]\nbig_groups =
[cloud/c]\nec2_url = http://127.0.0.1:1\nvpc = main\nrequest_floating_ip = 1\ninstance_profile = ip\nprice = 0`),
  );
  assert.equal(said, '');
  assert.deepEqual(clouds[0].settings, { region: 'eu-west-1', endpoint: 'http://127.0.0.1:1', vpc: 'main' });
  assert.deepEqual(template.network.ids, ['subnet-0000000a', 'inner']);
  const [work, big] = template.pools;
  assert.deepEqual([work.spot, work.publicIp, work.disk], [false, true, { sizeGb: 50, type: null }]);
  assert.deepEqual([big.spot, big.disk.type, big.user, big.groups], [true, 'io1', 'rocky', []]);
  assert.deepEqual(big.settings, {
    networks: ['inner'],
    security_groups: ['ssh'],
    key_name: 'k',
    instance_profile: 'ip',
    spot_price: 0.08,
    placement_group: 'p',
    disk_iops: 500,
  });
});

test("Azure's settings, whose placeholders drop nothing", () => {
  const more = 'boot_disk_size = 64\nstorage_account_type = Premium_LRS\nimage_id = pub/offer/1.0/latest\nlocation = x';
  const cloud = `${clouds.azure}\nsubscription_id = FILL IN\ntenant_id = t\nclient_id = i\nsecret = hush%\nlocation = East US`;
  const {
    clouds: [{ settings }],
    template,
    pool,
    secrets,
    said,
  } = read(lab(more, cloud));
  assert.deepEqual(settings, { location: 'eastus', tenant: 't', client: 'i' });
  assert.deepEqual(
    [pool.publicIp, pool.disk, template.network.sshFrom],
    [true, { sizeGb: 64, type: 'Premium_LRS' }, ['0.0.0.0/0']],
  );
  assert.deepEqual(secrets.clouds.get('c'), { secret: 'hush%' });
  assert.match(said, /subscription_id: This is not an id[^]*\[cluster\/lab\] location: This has no effect/);
});

test("OpenStack's settings, after the environment's, and a password goes to no other cloud", () => {
  const cloud = `${clouds.openstack}\nauth_url = https://a.example/v2.0\nusername = me\npassword = hush%(x)s%%
availability_zone = z\nuse_anti_affinity_groups = yes\ncacert = /ca\nidentity_api_version = 2`;
  const text = lab(
    'network_ids = n1,\n  n2\nsecurity_group = a, b\nrequest_floating_ip = on\nfloating_network_id = out',
    cloud,
  );
  const { template, pool, secrets, said } = read(text);
  assert.deepEqual([template.network.ids, pool.zone, pool.publicIp], [['n1', 'n2'], 'z', true]);
  assert.deepEqual(pool.settings, {
    security_groups: ['a', 'b'],
    anti_affinity: 'soft',
    key_name: 'k',
    external_network: 'out',
  });
  assert.deepEqual(secrets.clouds.get('c'), { secret: 'hush%(x)s%' });
  assert.match(said, /^[^\n]*identity_api_version: This has no effect here: [^\n]*$/);

  const other = read(text, { OS_AUTH_URL: 'https://b.example/v3', OS_USERNAME: 'you' });
  assert.deepEqual(other.clouds[0].settings, { auth_url: 'https://b.example/v3', user: 'you', ca_file: '/ca' });
  assert.equal(other.secrets.clouds.size, 0);
  assert.match(other.said, /username: OS_USERNAME is set to something else/);
});

test("OpenNebula's settings", () => {
  const text = lab('flavor = 20,cpu:2.0,memory:4096\nimage_id = admin/Debian', `${clouds.opennebula}\npassword = hush`);
  const {
    clouds: [{ settings }],
    pool,
    secrets,
  } = read(text, { ONE_URL: 'https://one.example/RPC2', ONE_USERNAME: 'me' });
  assert.deepEqual(settings, { user: 'me' });
  assert.deepEqual([pool.sizes, pool.image, secrets.clouds.size], [['20,cpu:2.0,memory:4096'], 'admin/Debian', 1]);
});

test('a variable is a secret if one is filled into it, however indirectly, or if it is a URL with a password', () => {
  const { pool, secrets } = read(
    lab(`global_var_a = %(ec2_secret_key)s\nglobal_var_b = %(middle)s\nglobal_var_c = pg://me:hush3@db/x
global_var_admin_pw = hush4\nglobal_var_open = https://me@host:8080/a@b
[DEFAULT]\nec2_secret_key = hush1\nmiddle = x-$API_TOKEN`),
    { API_TOKEN: 'hush2' },
  );
  assert.deepEqual(pool.vars, { open: 'https://me@host:8080/a@b' });
  assert.deepEqual([...secrets.variables.values()], ['hush1', 'x-hush2', 'pg://me:hush3@db/x', 'hush4']);
});

test('setup, variables and their order, with secrets set aside', () => {
  const { template, pool, secrets, said, elasticlusterStorage } = read(
    lab(`global_var_b = cluster\nwork_var_max_nodes = 3\nssh_proxy_command = nc %%h %p\nssh_probe_timeout = 9\nstart_timeout = 60
[setup/s]\nwork_groups = slurm_clients, pbs_master, maui_master\nwork_var_a = kind\nglobal_var_a = global\nwork_var_b = kind
global_var_db_password = hush\nglobal_var_url = x://$API_TOKEN\nansible_become_pass = hush too\nansible_forks = 3
ssh_pipelining = no\nansible_module_dir = /a,/b\nansible_extra_args = -e 'a b'\nansible_command = /bin/ap -v
playbook_path = %(elasticluster_playbooks)s/other.yml\n[login/l]\nuser_key_public = /p\nimage_user_sudo = adm
[storage]\nstorage_path = $DATA/kept`),
    { ELASTICLUSTER_PLAYBOOKS: '/opt/books', API_TOKEN: 'hush3', DATA: '/data' },
  );
  assert.deepEqual(
    [pool.groups, pool.vars],
    [['slurm_worker', 'torque_master'], { a: 'kind', b: 'cluster', max_nodes: '3' }],
  );
  assert.deepEqual(
    Object.entries(pool.secretVars).map(([name, variable]) => [name, secrets.variables.get(variable)]),
    [
      ['ansible_become_pass', 'hush too'],
      ['db_password', 'hush'],
      ['url', 'x://hush3'],
    ],
  );
  assert.deepEqual(template.access, { proxyCommand: 'nc %h %p', connectMs: 9000 });
  assert.deepEqual(template.setup, {
    playbook: '/opt/books/other.yml',
    command: ['/bin/ap', '-v'],
    elasticluster: { playbooks: '/opt/books' },
    sudoUser: 'adm',
    extraArgs: ['-e', 'a b'],
    environment: {
      ANSIBLE_FORKS: '3',
      ANSIBLE_SSH_PIPELINING: 'false',
      ANSIBLE_LIBRARY: '/a:/b',
      ANSIBLE_PIPELINING: 'false',
    },
    waitMs: 60_000,
  });
  assert.deepEqual([template.login.publicKey, elasticlusterStorage], ['/p', '/data/kept']);
  assert.equal(said.match(/is an old (name|spelling)/g).length, 5);

  assert.equal(read(lab(), { ELASTICLUSTER_PLAYBOOKS: '/opt/books' }).template.setup.playbook, '/opt/books/main.yml');
  const without = read(lab('[setup/s]\nplaybook_path = ${elasticluster_playbooks}/main.yml'));
  assert.equal(without.template.setup.playbook, undefined);
  assert.match(without.said, /set ELASTICLUSTER_PLAYBOOKS/);
});

test('no setting is dropped in silence, and a near miss gets its fix', () => {
  for (const [more, expected] of [
    ['gpu-nodes = 2', /gpu-nodes: This has no effect here\. Did you mean gpu_nodes\?/],
    ['work_min_nodes = 0', /work_min_nodes: .*Rename it to work_nodes_min/],
    ['gpu_nodes_min = 1', /gpu_nodes_min: .*has no gpu nodes/],
    ['work_groups = a', /work_groups: .*Move it to the setup/],
    ['ssh_too = work', /Did you mean ssh_to\?/],
    ['only_a_fork_knows = 1', /only_a_fork_knows: This has no effect here/],
    ['thread_pool_max_size = 4', /thread_pool_max_size: .*--max-concurrent-requests/],
    ['[setup/s]\ngpu_groups = a', /gpu_groups: .*add `gpu_nodes = 1`/],
    ['[setup/s]\nwrok_var_x = a', /Did you mean work_var_x\?/],
    ['[setup/s]\nslow_but_safer = yes', /slow_but_safer: This has no effect here/],
    ['[cluster/lab/wrok]\nflavor = x', /\[cluster\/lab\/wrok\]: .*Did you mean work\?/],
    ['[cluster/other/work]\nflavor = x', /There is no \[cluster\/other\]/],
    ['[clutser/x]\na = 1', /Did you mean \[cluster\/x\]\?/],
    ['[cloud/c]\nec2_token_of_a_fork = hush', /ec2_token_of_a_fork: This has no effect/],
    ['[cloud/c]\npassword hush=2', /password …: This has no effect/],
    ['[cloud/g]\nprovider = google\ngce_client_secret = hush', /google is unsupported/],
    ['[login/l]\nimage_sudo = yse', /image_sudo: This is neither yes nor no/],
    ['[DEFAULT]\nunused = 1\nn = 1\n[cluster/lab]\nwork_nodes = %(n)s', /^[^\n]*\[DEFAULT\] unused: [^\n]*$/],
    ['[DEFAULT]\nflavor = large\n[cluster/lab/work]\nprice = 0', /overrides the value in \[cluster\/lab\]/],
  ] as const) {
    const { templates, problems, said } = read(lab(more));
    assert.deepEqual([problems, templates.length], [[], 1], more);
    assert.match(said, expected);
  }
});

test('a fault is named with its line and section, and drops only the clusters that it touches', () => {
  const spare = lab()
    .replace(/\/(c|l|s)\]/g, '/$1-2]')
    .replace(/= (c|l|s)$/gm, '= $1-2')
    .replace('/lab', '/4gpu+1.0')
    .replaceAll('work', '4x_big-2');
  for (const [text, expected] of [
    [lab().replace('flavor', 'flavour'), /config:12: \[cluster\/lab\]: flavor is missing\. Rename flavour, on line 16/],
    [lab().replace('image_user = ubuntu\n', ''), /config:5: \[login\/l\]: image_user is missing/],
    [lab().replace('setup = s\n', ''), /\[cluster\/lab\]: setup is missing/],
    [lab().replace('ec2_region', '#'), /\[cloud\/c\]: ec2_region is missing[^]*\[cloud\/c\] has errors/],
    [lab('gpu_nodes = 1'), /\[setup\/s\]: gpu_groups is missing/],
    [lab('work_nodes = two'), /config:19: \[cluster\/lab\] work_nodes: "two" is not a count/],
    [lab('work_nodes_min = 2'), /work_nodes_min: 2 is more than work_nodes \(1\)/],
    [lab('ssh_to = wrok'), /ssh_to: .*Did you mean work\?/],
    [lab('flavor = %(size)s'), /flavor: %\(size\)s names no setting/],
    [lab('flavor = %(flavor)s'), /refers to itself/],
    [lab('flavor = small\n password = hush'), /flavor: An indented line below/],
    [lab('api_token = hush\nimage_userdata = echo %(api_token)s $OTHER_TOKEN'), /cannot contain the secret api_token/],
    [lab('[setup/s]\nansible_extra_args = -e db_password=hush'), /Move that to `global_var_db_password`/],
    [lab('hush'), /config:19: \[cluster\/lab\]: This line is not/],
    [lab('', 'provider = libcloud'), /cloud: The provider libcloud is unsupported/],
    [lab('', 'provider = aws'), /no provider named aws\. Did you mean ec2_boto\?/],
    [lab('[cloud/c]\nvpc = main'), /network_ids is missing/],
  ] as const) {
    const { templates, said } = read(text + spare);
    assert.deepEqual(
      templates.map(({ name, pools }) => [name, pools[0].name]),
      [['4gpu+1.0', '4x_big-2']],
      text,
    );
    assert.match(said, expected);
  }
});

test('any text survives conversion, and any damage gives problems and never an exception', () => {
  const awkward = fc.constantFrom(
    'yes',
    '4',
    '010',
    '~',
    'null',
    ': ',
    ' #',
    '\t',
    '\u0085',
    '\u00A0',
    '\u202E',
    '\n  ',
    '"',
    '😀',
    '- ',
    '<<',
  );
  const value = fc
    .array(fc.oneof(awkward, fc.string({ maxLength: 3 })), { maxLength: 5 })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(
      value,
      value,
      (a, b) => void read(lab(`global_var_v = ${a}\nimage_userdata = ${b}\nsecurity_group = ${a}`)),
    ),
    { seed: 10, numRuns: 200 },
  );
  fc.assert(
    fc.property(fc.nat(example.length), fc.nat(40), value, (at, cut, put) => {
      const { templates, problems } = read(example.slice(0, at) + put + example.slice(at + cut));
      assert.ok(templates.length + problems.length > 0);
    }),
    { seed: 10, numRuns: 200 },
  );
});

test('references that multiply are refused', () => {
  const levels = Array.from({ length: 8 }, (_, n) => `l${n} = ${`%(l${n + 1})s`.repeat(50)}`).join('\n');
  assert.match(read(lab(`flavor = %(l0)s\n${levels}\nl8 = ${'x'.repeat(100)}`)).said, /over 50 MB/);
});

test('config.d is read in the order of its names, however its files were saved, and alone too', (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'muster-test-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'config');
  mkdirSync(`${file}.d`);
  writeFileSync(`${file}.d/a.conf`, `\uFEFF${lab().replaceAll('\n', ' \r\n')}`);
  assert.deepEqual(loadConfig(file, {}).templates, read(lab()).templates);

  const before = versionOf(file);
  writeFileSync(file, '[cluster/lab]\nwork_nodes = 7\nwork_nodes_min = 2');
  writeFileSync(`${file}.d/b.conf`, '[ cluster/lab ]\nwork_nodes = 3\nnonsense = 1');
  writeFileSync(`${file}.d/c.conf.bak`, 'not read');
  const { templates, warnings } = loadConfig(file, {});
  assert.deepEqual([templates[0].pools[0].count, templates[0].pools[0].required], [3, 2]);
  assert.deepEqual(
    warnings.map(({ file, line }) => [file, line]),
    [[`${file}.d/b.conf`, 3]],
  );
  assert.notEqual(versionOf(file), before);
});
