import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { hostsConfig, startHosts } from '../fakes/hosts/hosts.ts';

const site = `- hosts: all
  gather_facts: false
  tasks:
    - name: Check the flavour
      assert: { that: "flavour | default('mild') != 'sour'", fail_msg: 'It is sour. {{ recipe }}' }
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

const recipe = 'lemon-and-lime';

const config = (flavour: string, elasticluster = false) =>
  hostsConfig({
    compute: `count: 1, groups: [workers], vars: {flavour: ${flavour}}, drain: {command: touch drained, undo: rm drained}`,
    more: `    setup: {playbook: site.yml, elasticluster: ${elasticluster}}\n    secret_vars: {recipe: RECIPE}\n    vars: {motto: '${motto}'}`,
  });

test("a user's playbook sets a cluster up, and can be run again after a failure", async (t) => {
  const hosts = await startHosts(t);
  const user = hosts.sandbox(config('sour'));
  const cluster = async () => (await user.json('ls lab')).clusters[0];

  await t.test('a missing playbook or secret is found before any machine is started', async () => {
    assert.match((await user.run('up lab --yes', 2)).stderr, /no playbook to read at .*site\.yml/);
    writeFileSync(join(user.folder, 'site.yml'), site);
    writeFileSync(join(user.folder, 'resume.yml'), resume);
    assert.match((await user.run('up lab --yes', 2)).stderr, /secret_vars\.recipe: RECIPE has no value/);
    assert.equal(hosts.aws.count('RunInstances'), 0);
    user.env.RECIPE = recipe;
  });

  await t.test('a failure names its host and task, and leaves the nodes running', async () => {
    const { stderr } = await user.run('up lab --yes', 1);
    assert.match(stderr, /Check the flavour failed on compute001 It is sour\. \[secret\]/);
    await assert.rejects(promisify(execFile)('grep', ['-r', recipe, user.folder]), { code: 1 });
    const { state, reason, nodes } = await cluster();
    assert.deepEqual([state, ...nodes.map((node) => node.state)], ['degraded', 'running', 'running']);
    assert.match(reason, /compute001.*Check the flavour/);
  });
  const compute = await hosts.host(user, 'compute001');

  await t.test('arguments reach Ansible this once, and a rehearsal does not count as a setup', async () => {
    const { stdout } = await user.run('elasticluster setup lab -- --check -e flavour=mild');
    assert.doesNotMatch(stdout, /is ready/);
    await compute.run('test ! -e /srv/note');
    assert.equal((await cluster()).state, 'degraded');
  });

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
    const { stdout, stderr } = await user.run('scale lab compute=2 --no-setup --yes');
    assert.match(stdout + stderr, /No play of the playbook names the group workers/);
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

  await t.test("for ElastiCluster's playbooks, a private node is reached under its address", async () => {
    const task = "copy: { content: '{{ ansible_host }} {{ motto }} {{ recipe }}', dest: /srv/note }";
    writeFileSync(join(user.folder, 'site.yml'), `- { hosts: compute001, gather_facts: false, tasks: [${task}] }`);
    user.configure(config('sweet', true));
    await user.run('setup lab --yes');
    const { _meta, all } = await user.json('inventory lab');
    const { ansible_host, muster_private_ip } = _meta.hostvars.compute001;
    assert.equal(ansible_host, muster_private_ip);
    assert.equal(await compute.run('cat /srv/note'), `${ansible_host} 42 \u202e ${recipe}`);
    assert.ok(!JSON.stringify([_meta, all]).includes(recipe));
  });
});
