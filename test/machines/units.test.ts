// One machine with a desktop, on which Muster itself is installed too.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';
import { parse } from 'yaml';
import { answer, slackConfig } from '../e2e/slack/bot.ts';
import { debianImage } from '../fakes/local/debian-image.ts';
import { startSlack } from '../fakes/slack/slack.ts';
import { demoConfig, root } from '../support/sandbox.ts';
import { aLab, minutes } from './lab.ts';

const read = (path: string) => readFileSync(join(root, path), 'utf8');
const unitIn = (page: string) => /```ini\n([^`]*\[Service][^`]*)```/.exec(read(`docs/${page}.md`))![1];
const desktopPackages = parse(read('ansible/roles/desktop/vars/main.yml')).desktop_families.Debian.packages;

test("the desktop's unit, and those in the docs, start under systemd", { timeout: minutes(60) }, async (t) => {
  const { muster, sh, until, user } = await aLab(t, debianImage(['chrony', ...desktopPackages]), (lab) => {
    lab.pools = { login: { count: 1, size: '2cpu-2gb', public_ip: true, groups: ['desktop'] } };
  });
  await muster('up lab --yes');
  const put = (path: string, text: string) =>
    sh(
      'login001',
      `echo ${Buffer.from(text).toString('base64')} | base64 -d | ${path.startsWith('~') ? '' : 'sudo'} install -D -m 644 /dev/stdin ${path}`,
    );

  await t.test('the desktop', async () => {
    await until('login001', 'pgrep -u debian -x xfce4-panel && pgrep -u debian -x xfwm4');
    assert.equal(
      await sh('login001', 'systemctl show -P NRestarts muster-desktop; systemctl is-active muster-desktop'),
      '0\nactive',
    );
    assert.equal(await sh('login001', 'head -c 3 </dev/tcp/127.0.0.1/5901'), 'RFB');
    await sh('login001', 'sudo systemctl stop muster-desktop');
  });

  writeFileSync(join(user.folder, 'lab.conf'), (await user.run('ssh-config lab')).stdout);
  const ssh = ['-F', join(user.folder, 'lab.conf'), 'lab.login001'];
  const loader = /^(fs-native|require-addon|which-runtime|bare-(addon|module|semver|host))/;
  const dependencies = readdirSync(join(root, 'node_modules', '.pnpm')).filter((name) => loader.test(name));
  const files = ['package.json', 'bin', 'dist', 'ansible', 'node_modules/fs-native-extensions'];
  const archive = join(user.folder, 'muster.tar');
  const program = ['-C', dirname(process.execPath), basename(process.execPath)];
  execFileSync('tar', [
    '-cf',
    archive,
    '-C',
    root,
    ...files,
    ...dependencies.map((name) => `node_modules/.pnpm/${name}`),
    ...program,
  ]);
  const install =
    'sudo tar -xC /opt && sudo ln -s /opt/node /usr/local/bin && sudo ln -s /opt/bin/muster.js /usr/local/bin/muster';
  execFileSync('ssh', [...ssh, install], { env: user.env, input: readFileSync(archive) });

  await t.test("the tick's unit ends a lease, with an operation that outlives it", async () => {
    await put('~/muster.yaml', demoConfig({ cloud: 'speed: 1' }));
    await put('~/.config/systemd/user/muster-tick.service', unitIn('policies'));
    await sh('login001', 'sudo loginctl enable-linger debian && muster up lab --yes --for 1s');
    await sh('login001', 'systemctl --user daemon-reload && systemctl --user start muster-tick');
    await until('login001', 'muster ops | grep "power off" | grep succeeded');
  });

  await t.test("the bot's unit serves Slack, and stops cleanly", async (t) => {
    const slack = await startSlack();
    t.after(() => slack.stop());
    const { port } = new URL(slack.env.SLACK_API_URL);
    user.adopt(spawn('ssh', ['-N', '-R', `${port}:127.0.0.1:${port}`, ...ssh], { env: user.env, stdio: 'ignore' }));
    await put('/etc/muster/muster.yaml', slackConfig());
    await put(
      '/etc/muster/slack.env',
      Object.entries(slack.env)
        .map((pair) => `${pair.join('=')}\n`)
        .join(''),
    );
    await put('/etc/systemd/system/muster-slack.service', unitIn('slack'));
    const setUp = /```sh\n(sudo useradd[^`]*)```/.exec(read('docs/slack.md'))![1];
    await sh('login001', `set -e\n${setUp}sudo systemctl enable --now muster-slack`);
    await until('login001', 'sudo journalctl --unit=muster-slack | grep Connected');
    await answer(slack.command('U0ADMIN', 'templates'), /lab/);
    await sh('login001', 'sudo systemctl stop muster-slack');
    assert.equal(await sh('login001', 'systemctl show -P Result muster-slack'), 'success');
  });
});
