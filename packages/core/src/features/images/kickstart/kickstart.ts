import { MusterError } from '../../../base/errors.ts';
import { readText } from '../../../base/text-file.ts';
import { findFile, type LocalFile, unfit } from '../local-file.ts';

export interface Kickstart extends LocalFile {
  /** What the installer is given. The user's lines keep their numbers, by which Anaconda names a fault. */
  text: string;
  usesNetwork: boolean;
  notes: string[];
}

/** Anaconda reboots after a failure too, so only this line on the console tells that it came to the end. */
export const finishedMark = 'muster-install-finished';

const mostBytes = 1_000_000;
const sections = /^%(pre|pre-install|post|packages|onerror|traceback|addon|anaconda|certificate)$/;
const replaced = /^(reboot|poweroff|halt|shutdown|graphical|text|cmdline|vnc|rdp)$/;
const networked = /^(network|url|nfs|rhsm)$/;

// Scripts run in the order in which they are written.
const ending = ['cmdline', 'poweroff', '%post --nochroot', `echo ${finishedMark} >/dev/ttyS0`, '%end', ''];

export async function readKickstart(path: string): Promise<Kickstart> {
  const file = await findFile(path, 'a kickstart file');
  const text = readText(file.path, mostBytes, (reason) => new MusterError('usage', `${file.shown}: ${reason}`));
  if (text === null) throw unfit(file, 'is over 1 MB, the most for a kickstart. Were it and the ISO swapped?');
  if (text.includes('\0')) throw unfit(file, 'is not text. Give the path of a kickstart file.');

  let section: string | undefined;
  let [usesNetwork, hasCommands] = [false, false];
  const lines = text.split('\n').map((line, index) => {
    const [word = ''] = line.trim().split(/\s/);
    if (section !== undefined) {
      if (word === '%end') section = undefined;
      return line;
    }
    if (sections.test(word)) section = `${word} of line ${index + 1}`;
    if (word === '' || word.startsWith('#')) return line;
    hasCommands = true;
    usesNetwork ||= networked.test(word) || /\b(https?|ftp|nfs):\/\//.test(line);
    return replaced.test(word) ? '' : line;
  });
  if (section !== undefined) throw unfit(file, `never closes the ${section}. Add %end after it.`);
  if (!hasCommands) throw unfit(file, 'holds no command. Give the path of a kickstart file.');
  return { ...file, text: [...lines, ...ending].join('\n'), usesNetwork, notes: notesOn(text) };
}

const advised = {
  'cloud-init': 'without which a node gets no SSH key',
  'dracut-config-generic': "without which the image may lack the drivers for a cloud's disks",
};

function notesOn(text: string): string[] {
  const missing = Object.entries(advised).filter(([name]) => !text.includes(name));
  return missing.map(([name, why]) => `The kickstart does not include the package ${name}, ${why}.`);
}
