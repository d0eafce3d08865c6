import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import * as fc from 'fast-check';
import { InstallerConsole } from './console.ts';
import { finishedMark, readKickstart } from './kickstart.ts';
import { qemuArguments } from './machine.ts';
import { concealerFor } from './passwords.ts';

const folder = mkdtempSync(join(tmpdir(), 'muster-kickstart-'));
after(() => rmSync(folder, { recursive: true }));

function read(text: string) {
  writeFileSync(join(folder, 'ks.cfg'), text);
  return readKickstart(join(folder, 'ks.cfg'));
}

test('commands that would wait are taken out, and lines keep their numbers and scripts their words', async () => {
  const { text } = await read('\ufeffgraphical\r\n  halt \r\n%post\r\nreboot\r\n%end\r\nzerombr');
  assert.deepEqual(text.split('\n').slice(0, 8), ['', '', '%post', 'reboot', '%end', 'zerombr', 'cmdline', 'poweroff']);
});

test('a file that is no kickstart is refused', async () => {
  await assert.rejects(read('cdrom\n%post\ntrue'), /never closes the %post of line 2/);
  await assert.rejects(read('# nothing\n'), /holds no command/);
  await assert.rejects(read('x'.repeat(1_000_001)), /over 1 MB/);
  await assert.rejects(read('abc\0'), /not text/);
});

test('the machine has a network only if a command calls for one', async () => {
  const wired = async (text: string) =>
    qemuArguments({ label: 'a', memoryMb: 1, ...(await read(text)) }, 'tcg').includes('-netdev');
  assert.equal(await wired('cdrom\n# url --url=http://a.test\n%post\nnetwork\n%end'), false);
  assert.equal(await wired('network --bootproto=dhcp'), true);
  assert.equal(await wired('repo --name=a --baseurl=https://a.test'), true);
});

test('each kind of password is concealed', () => {
  for (const line of [
    'rootpw s3cr3t',
    'rootpw --iscrypted $6$s3cr3t',
    'rootpw "s3cr3t',
    'user --name=ann --password="s3cr3t two"',
    'part / --encrypted --passphrase s3cr3t',
    'rhsm --activation-key=s3cr3t',
    'url --url=https://ann:s3cr3t@a.test/os',
    'echo "ann:s3cr3t" | chpasswd',
    'echo -n s3cr3t | passwd --stdin root',
    'export API_TOKEN=s3cr3t',
  ]) {
    const shown = concealerFor(line)(`Bad: ${line}`);
    assert.ok(shown.startsWith('Bad: ') && !shown.includes('s3cr3t'), shown);
  }
});

test('the console reads the same however it is cut', () => {
  const bytes = Buffer.from(
    `\x1b[1mPrüfung\x1b[0m\r\nrootpw s3cr3t\r\necho ${finishedMark} >/dev/ttyS0\nPlease respond 'yes': `,
  );
  const property = fc.property(fc.array(fc.nat(bytes.length)), (cuts) => {
    const lines: string[] = [];
    const screen = new InstallerConsole(concealerFor('rootpw s3cr3t'), (line) => lines.push(line));
    const edges = [0, ...cuts.toSorted((a, b) => a - b)];
    for (const [index, edge] of edges.entries()) screen.take(bytes.subarray(edge, edges[index + 1]));
    assert.deepEqual([lines.slice(0, 2), screen.finished], [['Prüfung', 'rootpw [secret]'], false]);
    assert.match(screen.trouble ?? '', /stopped to ask/);
  });
  fc.assert(property, { seed: 11, numRuns: 50 });
});
