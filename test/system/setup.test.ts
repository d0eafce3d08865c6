import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { hostsConfig, startHosts } from '../hosts/hosts.ts';

const site = `- hosts: all
  gather_facts: false
  tasks:
    - name: Check the flavour
      assert: { that: "flavour | default('mild') != 'sour'", fail_msg: It is sour. }
    - name: Leave a note
      copy: { content: '{{ muster_pool }} {{ motto }}', dest: /srv/note }
`;
const resume = `- hosts: muster_new
  gather_facts: false
  tasks:
    - command: touch /run/resumed
    - command: test ! -e /srv/broken
`;
const motto = '{{ 6 * 7 }} \u202e';

const config = (flavour: string) =>
  hostsConfig({
    compute: `count: 1, groups: [workers], vars: {flavour: ${flavour}}, drain: {command: touch drained, undo: rm drained}`,
    more: `    setup: {playbook: site.yml}\n    vars: {motto: '${motto}'}`,
  });

test("a user's playbook sets a cluster up, and can be run again after a failure", async (t) => {
  const hosts = await startHosts(t);
  const user = hosts.sandbox(config('sour'));
  const cluster = async () => (await user.json('ls lab')).clusters[0];

  await t.test('a missing playbook is found before any machine is started', async () => {
    assert.match((await user.run('up lab --yes', 2)).stderr, /no playbook to read at .*site\.yml/);
    assert.equal(hosts.aws.count('RunInstances'), 0);
    writeFileSync(join(user.folder, 'site.yml'), site);
    writeFileSync(join(user.folder, 'resume.yml'), resume);
  });

  await t.test('a failure names its host and task, and leaves the nodes running', async () => {
    const { stderr } = await user.run('up lab --yes', 1);
    assert.match(stderr, /Check the flavour failed on compute001 It is sour\./);
    const { state, reason, nodes } = await cluster();
    assert.deepEqual([state, ...nodes.map((node) => node.state)], ['degraded', 'running', 'running']);
    assert.match(reason, /compute001.*Check the flavour/);
  });
  const compute = await hosts.host(user, 'compute001');

  await t.test('setup takes a mended var', async () => {
    user.configure(config('sweet'));
    assert.match((await user.run('setup lab --yes')).stderr, /Leave a note ok 1, changed 1/);
    assert.equal(await compute.run('cat /srv/note'), `compute ${motto}`);
    assert.equal((await cluster()).state, 'ready');
  });

  await t.test('resume.yml runs after power on and, if it fails, a setup puts the node back to work', async () => {
    await compute.run('touch /srv/broken');
    await user.run('power off lab/compute --yes');
    await user.run('power on lab/compute --yes', 1);
    await compute.run('test -e ~admin/drained');
    await user.run('setup lab --yes');
    await compute.run('test ! -e ~admin/drained');
    assert.deepEqual(
      await Promise.all(hosts.all().map((host) => host.run('ls /run | grep -c resumed || true'))),
      hosts.all().map((host) => (host === compute ? '1' : '0')),
    );
  });

  await t.test('--no-setup leaves a new node alone', async () => {
    await user.run('scale lab compute=2 --no-setup --yes');
    await (await hosts.host(user, 'compute002')).run('test ! -e /srv/note');
  });

  await t.test("the inventory takes the user's own Ansible to private nodes", async () => {
    writeFileSync(join(user.folder, 'lab.sh'), `#!/bin/sh\nexec '${user.command.join("' '")}' inventory lab\n`, {
      mode: 0o755,
    });
    const args = [
      '-i',
      'lab.sh',
      'workers',
      '-m',
      'copy',
      '-a',
      '{"content": "{{ motto }}", "dest": "/var/tmp/motto"}',
    ];
    const env = { ...user.env, ANSIBLE_SSH_CONTROL_PATH_DIR: user.folder };
    await promisify(execFile)('ansible', args, { cwd: user.folder, env });
    for (const name of ['compute001', 'compute002'])
      assert.equal(await (await hosts.host(user, name)).run('cat /var/tmp/motto'), motto);
  });
});
