import { createHash, randomUUID } from 'node:crypto';
import {
  accessSync,
  closeSync,
  constants,
  fstatSync,
  readFileSync,
  readSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'shlex';
import { MusterError, toFault } from '../base/errors.ts';
import { addTo } from '../base/grouping.ts';
import type { Provider } from '../cloud/contract.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Node } from '../model/node.ts';
import { type Folder, guarded } from '../store/folder.ts';
import type { Store } from '../store/store.ts';

/** A comment, which `ssh-keygen -R` leaves, so that a key that the user has dropped is not taken from the cloud again. */
const publishedMark = '#published';

/** What a node's keys are filed under. Some clouds give a rebuilt machine the id that it had before. */
export function aliasOf({ id, createdAt }: Node): string {
  if (id !== null && /^[a-z0-9][a-z0-9-]{0,62}$/.test(id)) return id;
  return `machine-${createHash('sha256').update(`${id?.toLowerCase()} ${createdAt}`).digest('hex').slice(0, 20)}`;
}

interface KnownHostEntries {
  /** Which file has been read, and how far. */
  ino: number;
  offset: number;
  keys: Map<string, string[]>;
  published: Set<string>;
}

function noEntries(ino: number): KnownHostEntries {
  return { ino, offset: 0, keys: new Map(), published: new Set() };
}

/** One cluster's known_hosts. OpenSSH adds keys on first use, and this adds those that the cloud publishes. */
export class KnownHosts {
  readonly file: string;
  readonly #folder: Folder;
  readonly #name: string;
  readonly #cluster: Cluster;
  readonly #provider: Provider;
  readonly #learning = new Map<string, Promise<void>>();
  #read = noEntries(0);
  #denied = false;

  constructor(store: Store, provider: Provider, cluster: Cluster) {
    this.#folder = store.hostKeys;
    this.#name = `${cluster.id}.known_hosts`;
    this.#cluster = cluster;
    this.#provider = provider;
    this.file = this.#folder.file(this.#name);
    closeSync(this.#folder.open(this.#name, constants.O_RDONLY));
    try {
      accessSync(this.file, constants.W_OK);
    } catch {
      // `ssh-keygen -R` takes away a team's right to write, and OpenSSH would then accept keys without keeping them.
      this.#rewrite(() => true);
    }
  }

  /** Before a connection: fetches the cloud's published keys for a node that has no key yet. The cloud is asked once. */
  learn(node: Node): Promise<void> {
    const alias = aliasOf(node);
    const learning = this.#learning.get(alias) ?? (this.#entries().keys.has(alias) ? null : this.confirm(node));
    if (learning) this.#learning.set(alias, learning);
    return learning ?? Promise.resolve();
  }

  /** Keeps the cloud's keys once it has published them. Throws if another key was accepted before that. */
  async confirm(node: Node): Promise<void> {
    const alias = aliasOf(node);
    if (this.#entries().published.has(alias)) return;
    const keys = await this.#ask(node);
    if (keys.length === 0) return;
    const met = this.#entries().keys.get(alias) ?? [];
    const differs = met.some((key) => !keys.includes(key));
    if (differs) this.#rewrite((line) => !line.startsWith(`${alias} `));
    const added = keys.filter((key) => differs || !met.includes(key)).map((key) => `${alias} ${key}\n`);
    this.#write(this.#name, `${added.join('')}${publishedMark} ${alias}\n`);
    if (differs) throw this.changed(node, 'is not the one that its cloud publishes');
  }

  /** Takes keys that were known before the node was adopted, unless it has some. */
  inherit(node: Node, keys: readonly string[]): void {
    const alias = aliasOf(node);
    if (!this.#entries().keys.has(alias)) this.#write(this.#name, keys.map((key) => `${alias} ${key}\n`).join(''));
  }

  changed(node: Node, how = 'has changed'): MusterError {
    return new MusterError(
      'refused',
      `The host key of ${this.#cluster.name}/${node.name} ${how}, so someone may be impersonating it. ` +
        `If you know why it changed, accept the new key with \`${join(['ssh-keygen', '-R', aliasOf(node), '-f', this.file])}\`.`,
    );
  }

  async #ask({ id }: Node): Promise<string[]> {
    if (id === null || this.#denied) return [];
    try {
      const keys = (await this.#provider.hostKeys?.(this.#cluster, id)) ?? [];
      return keys.filter((key) => /^[\w@.-]+ [A-Za-z0-9+/]+=*$/.test(key));
    } catch (error) {
      // A cloud that refuses the call is like one that does not publish: the key is taken on first use.
      this.#denied ||= toFault(error).kind === 'auth';
      return [];
    }
  }

  /** Reads only what has been added, since each of thousands of nodes adds to the file and then asks again. */
  #entries(): KnownHostEntries {
    const fd = this.#folder.open(this.#name, constants.O_RDONLY);
    try {
      const { ino, size } = fstatSync(fd);
      if (ino !== this.#read.ino || size < this.#read.offset) this.#read = noEntries(ino);
      const { offset, keys, published } = this.#read;
      const added = Buffer.alloc(size - offset);
      readSync(fd, added, { position: offset });
      const whole = added.subarray(0, added.lastIndexOf('\n') + 1);
      this.#read.offset += whole.length;
      for (const line of whole.toString().split('\n').filter(Boolean)) {
        const [first = '', second = '', third = ''] = line.split(/\s+/);
        if (first === publishedMark) published.add(second);
        else addTo(keys, first, `${second} ${third}`);
      }
      return this.#read;
    } finally {
      closeSync(fd);
    }
  }

  #rewrite(keep: (line: string) => boolean): void {
    const temporary = `${this.#name}.${randomUUID()}`;
    const lines = guarded(this.file, () => readFileSync(this.file, 'utf8')).split('\n');
    const kept = lines.filter((line) => line !== '' && keep(line));
    this.#write(temporary, kept.map((line) => `${line}\n`).join(''));
    guarded(this.file, () => renameSync(this.#folder.file(temporary), this.file));
  }

  #write(name: string, text: string): void {
    const fd = this.#folder.open(name, constants.O_WRONLY | constants.O_APPEND);
    try {
      guarded(this.file, () => writeFileSync(fd, text));
    } finally {
      closeSync(fd);
    }
  }
}
