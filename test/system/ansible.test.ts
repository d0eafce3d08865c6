// Real Ansible, with nodes that are all this machine.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { parseConfig } from '../../packages/core/src/config/parse.ts';
import { checkSetup } from '../../packages/core/src/features/setup/ansible/check.ts';
import { play } from '../../packages/core/src/features/setup/ansible/play.ts';
import { eventually, root } from '../support/sandbox.ts';

function stage(t, files: Record<string, string>, { vars = {}, setup = {}, pools = {}, keys = {}, playing = {} } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'muster test '));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries({ key: '', ...files })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const lab = {
    cloud: 'sim',
    image: 'debian-12',
    login: { user: 'admin', key: 'key' },
    vars: { ansible_connection: 'local', ansible_python_interpreter: 'python3', ...vars },
    setup: { playbook: 'site.yml', sudo: false, ...setup },
    pools: { node: { count: 2, size: 'small' }, ...pools },
    ...keys,
  };
  const text = JSON.stringify({ clouds: { sim: { provider: 'demo' } }, templates: { lab } });
  const { templates, problems } = parseConfig(text, join(folder, 'muster.yaml'));
  assert.deepEqual(problems, []);
  const nodes = ['node001', 'node002'].map((name) => ({ name, pool: 'node', state: 'running', id: name }));
  const cloud = { provider: 'aws', settings: { region: 'eu-west-1' } };
  const cluster = { name: 'lab', id: 'id', template: templates[0], wanted: nodes, cloud };
  const events: string[] = [];
  const report = ({ resource, status, reason }) => events.push(`${resource}: ${status}${reason ? `: ${reason}` : ''}`);
  const reach = { configFile: 'none', hostOf: () => 'localhost', addressOf: () => '127.0.0.1' };
  const run = (signal = new AbortController().signal) =>
    play({ occasion: 'setup', cluster, nodes, fresh: [], reach, signal, report, ...playing } as any);
  return { folder, template: templates[0], events, run, read: (name) => readFileSync(join(folder, name), 'utf8') };
}

const playbook = (...tasks: string[]) =>
  `- hosts: all\n  gather_facts: false\n  tasks:\n${tasks.map((task) => `    - ${task}\n`).join('')}`;

test('tasks are counted, and only what is neither ignored nor rescued is a failure', async (t) => {
  const { run, events } = stage(t, {
    'inner.yml': '- {name: inner, fail: {}}',
    'site.yml': playbook(
      "{name: mixed, debug: {}, changed_when: inventory_hostname == 'node001'}",
      '{name: never, debug: {}, when: false}',
      '{name: harmless, fail: {}, ignore_errors: true}',
      '{block: [{include_tasks: inner.yml}], rescue: [{name: mend, debug: {}}]}',
      "{name: hush, fail: {msg: hunter2}, no_log: true, when: inventory_hostname == 'node001', loop: [1]}",
      "{block: [{name: first, fail: {}}], rescue: [{name: second, shell: 'seq 50 >&2; exit 1'}]}",
    ),
  });
  const { changed, failures } = await run();
  assert.equal(changed, 1);
  assert.deepEqual(failures, [
    { node: 'node001', task: 'hush', message: 'The output is hidden by no_log.' },
    { node: 'node002', task: 'second', message: 'non-zero return code\n...\n48\n49\n50' },
  ]);
  assert.deepEqual(events, [
    'mixed: ok 1, changed 1',
    'harmless: ignored 2',
    'inner: rescued 2',
    'mend: ok 2',
    `hush: failed on node001: ${failures[0].message}`,
    'hush: skipped 1, failed 1',
    'first: rescued 1',
    `second: failed on node002: ${failures[1].message}`,
    'second: failed 1',
  ]);
});

test("text stays text, an ansible.cfg applies, and Slack's tokens are withheld", async (t) => {
  const motd = { lines: ['{{ 6 * 7 }}', '{% if', '{# x #}', 'é "$HOME"'] };
  const seen = "[motd, muster_pools.node.vars.motd, ansible_forks, lookup('env', 'SLACK_BOT_TOKEN'), word]";
  const { run, read } = stage(
    t,
    {
      'ansible.cfg': '[defaults]\nforks = 3\nroles_path = mine\n',
      'mine/tell/tasks/main.yml': `- copy: {content: "{{ ${seen} | to_json }}", dest: seen}\n  run_once: true`,
      'site.yml': playbook('import_role: {name: tell}', '{import_role: {name: hostname}, when: false}'),
    },
    { vars: { motd }, setup: { extra_args: `-e '{"word": "a b"}'` } },
  );
  process.env.SLACK_BOT_TOKEN = 'xoxb-test';
  assert.deepEqual((await run()).failures, []);
  assert.deepEqual(JSON.parse(read('seen')), [motd, motd, 3, '', 'a b']);
});

test('a playbook that Ansible refuses is found by the check, and thrown by the run', async (t) => {
  const { run, template } = stage(t, { 'site.yml': playbook('cpoy: {}') });
  await assert.rejects(checkSetup(template), { kind: 'config', message: /Ansible refuses[^]*cpoy/ });
  await assert.rejects(run(), /ansible-playbook ended with 4:\n.*cpoy/);
  const needsHosts = stage(t, { 'site.yml': '- hosts: "{{ groups.pool_node[0] }}"' });
  assert.match((await checkSetup(needsHosts.template)).join(), /No node has a public address/);
});

test('a group that no play names is noted', async (t) => {
  const groups = ['web-front', 'db_main', 'spare', 'worker', 'idle'];
  const { template } = stage(
    t,
    {
      'site.yml': "- hosts: all:!spare\n- import_playbook: more.yml\n- hosts: 'db_*'",
      'more.yml': '- hosts: [web-front, workers]',
    },
    { pools: { node: { count: 2, size: 'small', groups } }, setup: { extra_args: '--limit node001' } },
  );
  assert.deepEqual((await checkSetup(template)).slice(0, -1), [
    'No play of the playbook names the group worker in its hosts. Did you mean workers?',
    'No play of the playbook names the group idle in its hosts.',
  ]);
});

test('a playbook that was written for ElastiCluster sees what it saw there', async (t) => {
  const values = {
    number: ['2', 2],
    truth: ['True', true],
    list: ['[1, 2]', [1, 2]],
    empty: ["''", ''],
    blank: ['', ''],
    word: ['yes', 'yes'],
    Derived: ['{{ word }}-{{ muster_type }}', 'yes-{{ 6 * 7 }}'],
    constant: ["{{ 'a' }}", 'a'],
    folded: ["[\n  {'a': 1},\n]", [{ a: 1 }]],
    quotes: [`it's "x" # \\ y=1`, `it's "x" # \\ y=1`],
    lines: ['a\n[intruders]\u2028b\x85c', 'a\n[intruders]\u2028b\x85c'],
  };
  const vars = Object.fromEntries(Object.entries(values).map(([name, [written]]) => [name, written]));
  const secret = `1 "{{ x }}" 'é'\\`;
  const seen = `{'vars': [${Object.keys(vars).join()}], 'secret': password, 'groups': groups, 'cluster': elasticluster,
    'way': [ansible_host, ansible_user, ansible_timeout, ansible_ssh_args], 'command': lookup('env', 'WRAPPED')}`;
  const tasks = [
    { copy: { content: `{{ ${seen} | to_json }}`, dest: 'seen' } },
    { command: 'touch {{ elasticluster.output_dir }}/done' },
    {
      name: 'Tell {{ password }}',
      fail: { msg: '{{ password }} {{ [password] | string }} {{ password | to_json }}.' },
    },
  ];
  const machine = { state: 'running', size: 'small', type: '{{ 6 * 7 }}', privateIp: '10.0.0.1', publicIp: null };
  const nodes = ['big-mem', 'node'].map((pool) => ({ ...machine, pool, name: `${pool}001`, id: `i-${pool}` }));
  const { run, read, events } = stage(
    t,
    {
      'site.yml': '- {hosts: all, gather_facts: false, roles: [tell]}',
      'theirs/roles/tell/tasks/main.yml': JSON.stringify(tasks),
    },
    {
      vars,
      pools: {
        'big-mem': { count: 1, size: 'small', groups: ['slurm-worker'], secret_vars: { password: 'PASSWORD' } },
        gpu: { count: 0, size: 'small', groups: ['cuda'] },
      },
      setup: {
        elasticluster: { playbooks: 'theirs' },
        command: 'env WRAPPED=yes ansible-playbook',
        ansible: { timeout: '7' },
      },
      keys: { ssh_timeout: '3s' },
      playing: { occasion: 'resume', nodes, secretValues: { PASSWORD: secret } },
    },
  );
  assert.deepEqual((await run()).failures, [
    { node: 'big-mem001', task: 'tell : Tell [secret]', message: `[secret] ['[secret]'] "[secret]".` },
  ]);
  assert.doesNotMatch(events.join(), /\{\{ x/);
  const { groups, cluster, way, ...rest } = JSON.parse(read('seen'));
  assert.deepEqual(rest, { vars: Object.values(values).map(([, typed]) => typed), secret, command: 'yes' });
  assert.deepEqual(
    [groups.all, groups['slurm-worker'], groups.ungrouped, groups.cuda, groups.intruders],
    [['big-mem001'], ['big-mem001'], [], undefined, undefined],
  );
  assert.deepEqual(way.slice(0, 3), ['127.0.0.1', 'admin', 7]);
  assert.match(way[3], /ConnectTimeout=3/);
  const { kind, flavor, instance_id, ips } = cluster.nodes['big-mem001'];
  assert.deepEqual(
    [cluster.name, cluster.template, cluster.cloud.aws_region, kind, flavor, instance_id, ips],
    ['lab', 'lab', 'eu-west-1', 'big-mem', 'small', 'i-big-mem', ['10.0.0.1']],
  );
});

test('a cancel ends what Ansible started, and so does the death of its runner', async (t) => {
  const task = "{shell: 'echo $$ {{ inventory_dir }} >pid; exec sleep 100', run_once: true}";
  const gone = async ({ read }, end: () => unknown) => {
    const [, pid, folder] = await eventually(() => /^(\d+) (.+)\n/.exec(read('pid')) ?? assert.fail());
    assert.ok(existsSync(folder));
    await end();
    const isAlive = () => existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    await eventually(() => assert.deepEqual([isAlive(), existsSync(folder)], [false, false]));
  };
  const cancelled = stage(t, { 'site.yml': playbook(task) });
  const stop = new AbortController();
  const running = cancelled.run(stop.signal);
  await gone(cancelled, () => (stop.abort(new Error('cancelled')), assert.rejects(running, /cancelled/)));

  const killed = stage(t, { 'site.yml': playbook(task) });
  const script = `import { runPlaybook } from './packages/core/src/features/setup/ansible/process.ts';
    const template = JSON.parse(process.argv[1]);
    const inventory = () => ({ all: { hosts: ['node001'], vars: template.pools[0].vars }, _meta: { hostvars: {} } });
    await runPlaybook({ template, playbook: template.setup.playbook, inventory, signal: new AbortController().signal });`;
  const args = ['--import', 'tsx', '--input-type=module', '-e', script, JSON.stringify(killed.template)];
  const runner = spawn(process.execPath, args, { cwd: root, stdio: 'inherit' });
  await gone(killed, () => runner.kill('SIGKILL'));
});
