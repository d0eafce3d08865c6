import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { demoConfig, eventually, musterBin, Sandbox } from '../support/sandbox.ts';
import { keys, Terminal } from '../support/terminal.ts';

/** The frame reaches both edges on every row from the second to the last but two. */
function assertFilled({ lines, emulator, screen }: Terminal): void {
  for (const line of lines.slice(1, -2)) assert.match(line, new RegExp(`^[╭│╰].{${emulator.cols - 2}}[╮│╯]$`), screen);
  assert.match(lines.at(-1)!, /\? help +q quit $/);
}

test('it fills a large screen, gives up columns on a small one, and redraws cleanly between them', async (t) => {
  const user = new Sandbox(t, demoConfig());
  await user.run('up lab --yes');
  const terminal = new Terminal(user, '', { columns: 250, rows: 70 });
  await terminal.see(
    /SIZE +TYPE +PRIVATE IP +PUBLIC IP +ZONE +ID +AGE/,
    /Details/,
    /✓ succeeded +up lab/,
    /● sim <30s/,
  );
  await eventually(() => assertFilled(terminal));
  for (const [columns, rows, heading] of [
    [80, 24, /STATE +SIZE +PRIVATE IP +CPU +MEM │/],
    [30, 8, /needs 40x12/],
    [120, 40, /PUBLIC IP +AGE +CPU +MEM +DISK/],
  ] as const) {
    terminal.resize(columns, rows);
    await terminal.see(heading);
    if (columns > 30) await eventually(() => assertFilled(terminal));
  }
});

test('a pool of 2,000 fits the map of an 80x24 screen, and the demo leaves nothing behind', async (t) => {
  const user = new Sandbox(t);
  const terminal = new Terminal(user, 'demo --nodes 2000', { columns: 80, rows: 24 });
  await terminal.see(/▸ compute +━+ 2000\/2000 running/, /simulated/);
  await terminal.press(
    'v',
    /genomics\/compute001/,
    /genomics\/compute +━+ 2000\/2000 running.*\n(│ [▀▁▃▅▇]{76} │\n){13}│ ▀{24} /,
  );
  await terminal.press('q');
  assert.equal(await terminal.exited, 0);
  assert.deepEqual(readdirSync(user.folder), ['.ssh']);
});

test('changes made elsewhere appear, and a key still means the node that was selected', async (t) => {
  const user = new Sandbox(t, demoConfig());
  await user.run('up lab --yes');
  const terminal = new Terminal(user);
  await terminal.see(/compute003 +● running/);
  await terminal.press('G', /› +compute003/);
  const row = terminal.lines.findIndex((line) => line.includes('›'));
  await user.run('scale lab login=3 --yes');
  await terminal.see(/login003 +● running/, /› +compute003/);
  assert.equal(
    terminal.lines.findIndex((line) => line.includes('›')),
    row + 2,
  );
  await terminal.press('p', /power off compute003/);
  await terminal.press('n', /Nothing was changed/);

  // As if from the cloud's console: a machine loses its number, which makes one node missing and one stray.
  const folder = join(user.home, 'simulated', 'sim');
  const file = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith('.json'))!,
  );
  writeFileSync(file, readFileSync(file, 'utf8').replace('"pool":"compute","number":1', '"pool":"compute","number":9'));
  await terminal.see(/compute001 +! missing/, /compute009 +◆ stray/, /! degraded .*1 missing, 1 stray/);
});

test('a failing cloud stays on screen, dimmed, with its reason, while another goes on', async (t) => {
  const config = (fault: string) =>
    demoConfig({
      cloud: fault,
      more: '  far: {cloud: other, image: i, pools: {gpu: {count: 1, size: small}}}',
    }).replace('clouds:', 'clouds:\n  other: {provider: demo, speed: 50}');
  const user = new Sandbox(t, config(''));
  await Promise.all([user.run('up lab --yes'), user.run('up far --yes')]);
  const terminal = new Terminal(user);
  await terminal.see(/compute003 +● running/);
  user.configure(config('fail: listing'));
  await terminal.see(/✗ sim <30s/, /▾ sim +✗ .*sim does not answer/, /lab .*cost unknown/, /compute003 +● running/);
  await user.run('power off far --yes');
  await terminal.see(/gpu001 +○ stopped/);
  const row = terminal.lines.findIndex((line) => line.includes('compute003'));
  assert.ok(terminal.emulator.buffer.active.getLine(row)!.getCell(terminal.lines[row].indexOf('compute003'))!.isDim());
  user.configure(config(''));
  await terminal.see(/● sim <30s/);
});

test('with no config it offers init and the demo, and with no cluster the templates', async (t) => {
  const first = new Terminal(new Sandbox(t));
  await first.see(/Welcome to Muster/, /D +Try the demo/, /i +Write a starter/);
  await first.press('i', /Wrote .*muster\.yaml/);
  await first.press(keys.esc, /No clusters yet/, /lab +on main +1 login, 2 compute/, /n +Start a cluster/);

  const second = new Terminal(new Sandbox(t));
  await second.see(/Welcome to Muster/);
  await second.press('D', /genomics +● ready/);
  await second.press('q');
  assert.equal(await second.exited, 0);
});

test('under NO_COLOR and without UTF-8 it writes no colour and only ASCII, and still tells states apart', async (t) => {
  const user = new Sandbox(t, demoConfig({ cloud: 'fail_nodes: compute002' }));
  await user.run('up lab --yes', 1);
  await user.run('power off lab/compute003 --yes');
  const terminal = new Terminal(user, '', { env: { NO_COLOR: '1', LANG: 'C' } });
  await terminal.see(/> +v lab/, /compute001 +\* running/, /compute002 +x failed/, /compute003 +o stopped/);
  assert.doesNotMatch(terminal.raw, /\P{ASCII}|[[;][349]\d(;\d+)*m/u);
});

test('the terminal is given back on quit, on a signal, on a crash and around Ctrl-Z, with its scrollback', async (t) => {
  const user = new Sandbox(t, demoConfig());
  writeFileSync(
    join(user.folder, 'crash.cjs'),
    "process.on('SIGUSR2', () => { throw new Error('a planted fault'); });",
  );
  const terminal = new Terminal(user, '', { command: ['bash', '--norc'], env: { PS1: 'shell> ' } });
  await terminal.press('echo keep$((1+1))\r', /keep2/);
  const start = async () => {
    await terminal.press(`sh -c 'echo $$ >pid; exec node -r ./crash.cjs ${musterBin}'\r`, /No clusters yet/);
    assert.equal(terminal.emulator.buffer.active.type, 'alternate');
    return Number(readFileSync(join(user.folder, 'pid'), 'utf8'));
  };
  let turn = 0;
  const assertRestored = async (code: number) => {
    await terminal.see(/shell> *\n*$/);
    await terminal.press(
      `echo turn${++turn} $? $(stty -a | grep -o -- '-\\?icanon')\r`,
      new RegExp(`turn${turn} ${code} icanon`),
    );
    assert.equal(terminal.emulator.buffer.active.type, 'normal');
    assert.ok(terminal.raw.lastIndexOf('\x1b[?25h') > terminal.raw.lastIndexOf('\x1b[?25l'), 'the cursor is hidden');
  };

  await start();
  await terminal.press(keys.ctrlZ, /Stopped/);
  await assertRestored(148);
  terminal.resize(90, 40);
  await terminal.press('fg\r', /No clusters yet/);
  await eventually(() => assertFilled(terminal));
  await terminal.press('q');
  await assertRestored(0);
  process.kill(await start(), 'SIGTERM');
  await assertRestored(143);
  process.kill(await start(), 'SIGUSR2');
  await assertRestored(1);
  await terminal.see(/a planted fault/, /keep2/);
  assert.ok(!['\x1b[2J', '\x1b[3J', '\x1bc'].some((wipe) => terminal.raw.includes(wipe)));
});
