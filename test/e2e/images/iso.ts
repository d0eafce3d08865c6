import { execFileSync } from 'node:child_process';
import { linkSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const source = join(import.meta.dirname, 'installer.s');

/** Its length is no multiple of 4. */
export const initrdStart = 'the initrd of the ISO';

/** An ISO laid out as RHEL's is, whose kernel is `installer.s`. `change` gets the folder that it is made from. */
export function anIso(folder: string, label = 'Tiny 9 x86_64', change?: (tree: string) => void): string {
  const tree = mkdtempSync(join(folder, 'tree-'));
  const [pxeboot, isolinux] = [join(tree, 'images/pxeboot'), join(tree, 'isolinux')];
  for (const each of [pxeboot, isolinux]) mkdirSync(each, { recursive: true });
  execFileSync('as', ['--32', '-o', `${tree}.o`, source]);
  execFileSync('ld', [
    '-melf_i386',
    '-Ttext=0',
    '-e0',
    '--oformat=binary',
    '-o',
    join(pxeboot, 'vmlinuz'),
    `${tree}.o`,
  ]);
  writeFileSync(join(isolinux, 'initrd.img'), initrdStart);
  linkSync(join(pxeboot, 'vmlinuz'), join(isolinux, 'vmlinuz'));
  linkSync(join(isolinux, 'initrd.img'), join(pxeboot, 'initrd.img'));
  change?.(tree);
  const iso = `${tree} -x,a=b:c.iso`;
  execFileSync('bsdtar', ['-cf', iso, '--format=iso9660', '-C', tree, '.']);
  // bsdtar would allow only capitals, digits and underscores in the label.
  const image = readFileSync(iso);
  image.write(label.padEnd(32), 32_808);
  writeFileSync(iso, image);
  return iso;
}
