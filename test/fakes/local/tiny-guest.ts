import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** 16-bit code for a PC. The ports are those of ACPI, where SeaBIOS puts them on a q35. */
const program = [
  'fb', // sti
  'ba0206 b80001 ef', // enable the power button: out 0x602, 0x100
  'f4', // wait: hlt, until the timer's next tick
  'ba0006 ed f6c401', // has it been pressed? in 0x600, and test that bit
  '74f6', // jz wait
  'ba0406 b80020 ef', // power off: out 0x604, 0x2000
];

/** Writes a disk whose boot sector idles until the power button is pressed, and returns its path. */
export function tinyGuest(folder: string): string {
  const sector = Buffer.alloc(2 ** 20);
  sector.write(program.join('').replaceAll(' ', ''), 'hex');
  sector.write('55aa', 510, 'hex');
  const [raw, disk] = [join(folder, 'tiny.raw'), join(folder, 'tiny.qcow2')];
  writeFileSync(raw, sector);
  execFileSync('qemu-img', ['convert', '-f', 'raw', '-O', 'qcow2', raw, disk]);
  return disk;
}
