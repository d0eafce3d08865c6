import assert from 'node:assert/strict';
import { homedir } from 'node:os';
import { test } from 'node:test';
import { formatProblem } from '../model/config.ts';
import { parseConfig } from './parse.ts';

function read(keys: string, poolKeys = '') {
  const lab = `{cloud: sim, image: debian-12, pools: {compute: {count: 1, size: small, ${poolKeys}}}, ${keys}}`;
  const { templates, problems } = parseConfig(
    `clouds: {sim: {provider: demo}}\ntemplates: {lab: ${lab}}`,
    '/etc/m.yaml',
  );
  return { ...templates[0], problems: problems.map(formatProblem).join('\n') };
}

test('a template with none of the keys has none of them', () => {
  const { pools, ...template } = read('');
  assert.deepEqual(['setup' in template, 'access' in template, 'drain' in pools[0]], [false, false, false]);
});

test('setup is read, with settings under the names of their variables', () => {
  const keys = `playbook: site.yml, sudo: 'false', sudo_user: ops, wait: 2m, forks: 7, pipelining: false,
    extra_args: '-e "a=b $HOME" -v', ansible: {timeout: 30, ANSIBLE_GATHERING: smart}`;
  assert.deepEqual(read(`setup: {${keys}}`).setup, {
    playbook: '/etc/site.yml',
    sudo: false,
    sudoUser: 'ops',
    extraArgs: ['-e', 'a=b $HOME', '-v'],
    environment: { ANSIBLE_TIMEOUT: '30', ANSIBLE_GATHERING: 'smart', ANSIBLE_FORKS: '7', ANSIBLE_PIPELINING: 'false' },
    waitMs: 120_000,
  });
  process.env.MUSTER_TEST_SITE = 'lab';
  assert.equal(read("setup: {playbook: '~/${MUSTER_TEST_SITE}/x.yml'}").setup?.playbook, `${homedir()}/lab/x.yml`);
});

test('bare booleans and numbers in vars keep their types, through anchors too', () => {
  const shared = "x-v: &v {a: false, b: 'no', c: [4, '4', 1.5, 1.10, 0644], on: No}, vars: *v";
  const { pools } = read(shared, 'vars: {d: -1}, tags: {e: 1}');
  assert.deepEqual(pools[0].vars, { a: false, b: 'no', c: [4, '4', 1.5, '1.10', '0644'], on: false, d: -1 });
  assert.deepEqual(pools[0].tags, { e: '1' });
});

test('the keys for SSH stand at the top or under login', () => {
  const { access } = read("ssh_to: compute001, login: {user: a, key: k, ssh_port: 2222, proxy_command: 'nc %h %p'}");
  assert.deepEqual(access, { sshTo: 'compute001', port: 2222, proxyCommand: 'nc %h %p' });
});

test('drain is a scheduler, none, a command or its keys', () => {
  const drains = {
    Slurm: { kind: 'slurm' },
    false: { kind: 'none' },
    './drain.sh now': { kind: 'command', command: './drain.sh now', on: 'node' },
    '{command: stop, undo: go, on: local}': { kind: 'command', command: 'stop', undo: 'go', on: 'local' },
    '{kubeconfig: kube, context: lab}': { kind: 'kubernetes', kubeconfig: '/etc/kube', context: 'lab' },
  };
  for (const [written, drain] of Object.entries(drains))
    assert.deepEqual(read('', `drain: ${written}`).pools[0].drain, drain);
  assert.equal(read('', 'drain_timeout: 3h').pools[0].drainTimeoutMs, 3 * 3_600_000);
});

test('mistakes name their key and their fix, and no password is echoed', () => {
  assert.match(read('ssh_to: compte').problems, /ssh_to.*Did you mean compute\?/);
  assert.match(read('ssh_port: 0').problems, /ssh_port/);
  assert.match(read('proxy_command: "a\\nb"').problems, /proxy_command.*one line/);
  assert.match(read('setup: {playbok: x}').problems, /playbok.*playbook/);
  assert.match(read('setup: {playbook: $MUSTER_TEST_UNSET/x}').problems, /MUSTER_TEST_UNSET is not set/);
  assert.match(read(`setup: {extra_args: '-e "a'}`).problems, /extra_args.*quote is not closed/);
  assert.match(read('setup: {ansible: {a-b: 1}}').problems, /not a setting's name/);
  assert.match(read('', 'drain: slrum').problems, /slrum is not a scheduler/);
  assert.match(read('', 'drain: {command: x, on: moon}').problems, /drain\.on/);
  const { problems } = read('setup: {ansible: {become_pass: hunter2}}');
  assert.match(problems, /Set it in the environment/);
  assert.doesNotMatch(problems, /hunter2/);
});
