import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { acceleratorFor } from '../../packages/core/src/base/qemu.ts';
import { openDisk } from '../../packages/core/src/features/images/disk/open.ts';
import { checkInstall, type Install, install } from '../../packages/core/src/features/images/kickstart/install.ts';
import { findProgram } from '../../packages/core/src/base/programs.ts';
import { anIso, initrdStart } from '../e2e/images/iso.ts';
import { untilNoneIn, withPath } from '../e2e/images/processes.ts';
import { scratchFolder } from '../support/scratch.ts';

const root = scratchFolder('kickstart');
after(() => rmSync(root, { recursive: true }));
const iso = anIso(root);

/** No kickstart here asks for a network, so the machine has no network device. Nested KVM is slow at a BIOS's work. */
function anInstall(lines: string[], changes: Partial<Install> = {}) {
  const folder = mkdtempSync(join(root, 'a,b=c '));
  const [kickstart, out] = [join(folder, 'ks.cfg'), join(folder, 'out')];
  writeFileSync(kickstart, `\ufeff${['# A test', ...lines].join('\r\n')}`);
  const [said, warnings]: string[][] = [[], []];
  const [report, warn] = [said, warnings].map((heard) => (line: string) => void heard.push(line));
  const { signal } = new AbortController();
  const run = () =>
    install({ kickstart, iso, out, diskGb: 2, memoryMb: 64, signal, report, warn, emulate: true, ...changes });
  const left = () => Promise.all([readdirSync(folder).toSorted(), untilNoneIn(folder)]).then(([files]) => files);
  return { folder, kickstart, out, said, warnings, run, left };
}

for (const ending of ['reboot --eject', 'poweroff', '']) {
  test(`a kickstart that ends in "${ending}" reaches the installer, which leaves a disk and ends`, async () => {
    const lines = [
      'rootpw --plaintext hunter22',
      'part /',
      'bootloader',
      ending,
      '%post',
      'echo It is hunter22',
      '%end',
    ];
    const { folder, out, said, run, left } = anInstall(lines, { emulate: !process.env.MUSTER_TEST_THOROUGH });
    assert.deepEqual(await run(), { architecture: 'x86_64', firmware: 'bios' });
    assert.match(said[0], /^inst.stage2=hd:LABEL=Tiny\\x209\\x20x86_64 inst.ks=file:\/muster.ks console=ttyS0/);
    assert.deepEqual([said.slice(1), await left()], [['It is [secret]'], ['ks.cfg', 'out']]);

    const disk = await openDisk(out, { scratch: folder });
    const blocks: Buffer[] = [];
    for await (const { data } of disk.blocks(65_536)) blocks.push(data);
    assert.deepEqual([disk.bytes, blocks.length], [2 * 2 ** 30, 1]);
    const initrd = blocks[0].subarray(512);
    assert.equal(initrd.toString('latin1', 0, 24), `${initrdStart}\0\0\0`);
    const given = execFileSync('bsdtar', ['-xOf', '-', 'muster.ks'], { input: initrd.subarray(24), encoding: 'utf8' });
    assert.ok(given.startsWith(['# A test', ...lines.with(3, '')].join('\n')), given);
  });
}

const failures: [string, string[], RegExp, Partial<Install>?][] = [
  ['asks', ['printf Please make a selection from the above:', 'sleep'], /stopped to ask[^]*from the above:/],
  [
    'panics',
    ['echo Kernel panic - not syncing: no init', 'echo Call Trace:', 'sleep'],
    /kernel panicked[^]*no init\nIts/,
  ],
  [
    'gives up',
    ['echo Bad line: rootpw hunter22', 'echo The installer will now terminate.', 'sleep'],
    /gave up[^]*rootpw \[secret]/,
  ],
  ['reboots halfway', ['bootloader', 'kill'], /ended before it had finished/],
  ['writes nothing', [], /nothing on the disk that a BIOS can start \(it is empty/],
  ['writes no boot sector', ['part /'], /nothing on the disk that a BIOS can start\. See/],
  ['hangs', ['bootloader', 'sleep'], /neither printed nor wrote anything/, { patienceMs: 600 }],
];
for (const [what, lines, message, changes] of failures) {
  test(`an installer that ${what} is a failure, which leaves only a private log`, async () => {
    const { out, said, run, left } = anInstall(['rootpw hunter22', ...lines], changes);
    await assert.rejects(run(), (error: Error) => {
      assert.match(error.message, message);
      return error.message.endsWith(`${out}.log.`) && !error.message.includes('hunter22');
    });
    assert.deepEqual([await left(), statSync(`${out}.log`).mode & 0o777], [['ks.cfg', 'out.log'], 0o600]);
    assert.equal(readFileSync(`${out}.log`, 'utf8'), said.map((line) => `${line}\n`).join(''));
  });
}

test('an abort ends QEMU', async () => {
  const stop = new AbortController();
  const { run, left } = anInstall(['sleep'], { signal: stop.signal, report: () => stop.abort(new Error('enough')) });
  await assert.rejects(run(), /^Error: enough$/);
  assert.deepEqual(await left(), ['ks.cfg', 'out.log']);
});

test('a QEMU that cannot use KVM emulates, with a note', async () => {
  const bin = mkdtempSync(join(root, 'bin-'));
  const script = `#!/bin/sh\ncase "$*" in *"-accel kvm"*) exit 1; esac\nexec ${findProgram('qemu-system-x86_64')} "$@"`;
  writeFileSync(join(bin, 'qemu-system-x86_64'), script, { mode: 0o755 });
  const { run, warnings, left } = anInstall(['bootloader'], { emulate: false });
  await withPath(`${bin}:${process.env.PATH}`, run);
  assert.match(warnings.join(), /^KVM cannot be used here/);
  assert.deepEqual(await left(), ['ks.cfg', 'out']);
});

test('an unfit ISO and a missing program are refused at planning', async () => {
  const { kickstart, folder } = anInstall(['bootloader', '%packages', 'cloud-init', '%end']);
  const { notes } = await checkInstall({ kickstart, iso });
  assert.match(notes[0], /dracut-config-generic/);
  assert.equal(notes.length, acceleratorFor('x86_64') === 'tcg' ? 2 : 1);

  const short = anIso(root);
  truncateSync(short, statSync(short).size - 2048);
  const bare = anIso(root, 'Other', (tree) =>
    ['images', 'isolinux'].forEach((name) => rmSync(join(tree, name), { recursive: true })),
  );
  const arm = anIso(root, 'Arm', (tree) => writeFileSync(join(tree, 'isolinux/vmlinuz'), 'ARMd'));
  const unfit = {
    [kickstart]: /not an ISO/,
    [folder]: /a folder/,
    [short]: /truncated/,
    [bare]: /has no images\/pxeboot\/vmlinuz/,
    [arm]: /not for x86-64/,
  };
  for (const [path, message] of Object.entries(unfit)) {
    await assert.rejects(checkInstall({ kickstart, iso: path }), { kind: 'usage', message });
  }

  const bin = join(folder, 'bin');
  mkdirSync(bin);
  for (const name of ['bsdtar', 'qemu-system-x86_64', 'qemu-img']) {
    const message = new RegExp(`needs ${name}, which is not on the PATH. Install`);
    await assert.rejects(
      withPath(bin, () => checkInstall({ kickstart, iso })),
      { kind: 'usage', message },
    );
    symlinkSync(findProgram(name)!, join(bin, name));
  }
});
