import { stripVTControlCharacters } from 'node:util';
import { printable } from '../../../base/wording.ts';
import { finishedMark } from './kickstart.ts';

const troubles: [sign: RegExp, meaning: string][] = [
  [/Kernel panic - not syncing/, "The installer's kernel panicked"],
  [/The installer will now terminate|An unknown error has occurr?ed/, 'The installer gave up'],
  [/Anaconda installer errors end|Entering emergency mode|reboot: System halted/, 'The installer could not go on'],
  [
    /Please make (a selection|your choice)|Please respond|Press (ENTER|\[?Enter\]?) to|^(Passphrase|Password): *$/,
    'The installer stopped to ask a question, which the kickstart must answer',
  ],
];

const longestLine = 65_536;
const linesShown = 8;

/** Follows the serial console. `hear` gets each line, plain and with no password in it. */
export class InstallerConsole {
  finished = false;
  spoke = false;
  trouble: string | undefined;
  /** Up to the line that told of trouble: what follows is a stack's trace, or a shutdown. */
  readonly lastLines: string[] = [];
  readonly #decoder = new TextDecoder();
  readonly #conceal: (text: string) => string;
  readonly #hear: (line: string) => void;
  #rest = '';
  #synced = false;

  constructor(conceal: (text: string) => string, hear: (line: string) => void) {
    this.#conceal = conceal;
    this.#hear = hear;
  }

  take(chunk: Buffer): void {
    this.spoke = true;
    const lines = (this.#rest + this.#decoder.decode(chunk, { stream: true })).split(/[\r\n]/);
    this.#rest = (lines.pop() ?? '').slice(-longestLine);
    for (const line of lines) this.#read(line);
    // A question has no line end.
    this.#judge(stripVTControlCharacters(this.#rest));
  }

  end(): void {
    this.#read(this.#rest);
    this.#rest = '';
  }

  #judge(line: string): void {
    this.trouble ??= troubles.find(([sign]) => sign.test(line))?.[1];
  }

  #read(raw: string): void {
    const plain = stripVTControlCharacters(raw).trim();
    if (plain === '') return;
    if (plain.endsWith(finishedMark)) {
      this.finished = true;
      return;
    }
    this.#judge(plain);
    const line = printable(this.#conceal(plain)).slice(0, 500);
    if (!this.#synced && this.lastLines.push(line) > linesShown) this.lastLines.shift();
    this.#synced = this.trouble !== undefined;
    this.#hear(line);
  }
}
