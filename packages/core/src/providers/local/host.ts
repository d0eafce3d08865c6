import { existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type * as z from 'zod';
import { dayMs, systemClock } from '../../base/clock.ts';
import { codeOf, messageOf, MusterError } from '../../base/errors.ts';
import { type Attempt, attemptWith } from '../../cloud/attempt.ts';
import type { Cloud } from '../../model/template.ts';
import { Collection } from '../../store/collection.ts';
import { FolderBackend } from '../../store/folder-backend.ts';
import { Folder } from '../../store/folder.ts';
import {
  backupSchema,
  imageSchema,
  type LocalBackup,
  type LocalImage,
  type LocalMachine,
  type LocalVolume,
  machineSchema,
  networkSchema,
  volumeSchema,
} from './records.ts';
import { folderOf, type LocalSettings, readSettings } from './settings.ts';

const lockWaitMs = 120_000;

/** The folder in which this computer keeps a local cloud. Every process that uses the cloud shares it. */
export class LocalHost {
  readonly folder: string;
  readonly settings: LocalSettings;
  /** On the real clock, since its locks are held by real processes. */
  readonly backend: FolderBackend;
  /** By the cluster's id. */
  readonly networks: Collection<z.infer<typeof networkSchema>>;
  readonly machines: Collection<LocalMachine>;
  // These three by key, each beside its disk.
  readonly volumes: Collection<LocalVolume>;
  readonly backups: Collection<LocalBackup>;
  readonly images: Collection<LocalImage>;
  readonly #inTurn = pLimit(1);

  readonly attempt: Attempt = attemptWith((error, goal) => {
    if (error instanceof MusterError || codeOf(error) === undefined) return error;
    const fix = `Check that ${this.folder} has free space, and that you may write to it.`;
    return new MusterError('invalid', `Could not ${goal} (${messageOf(error)}). ${fix}`, { cause: error });
  });

  constructor({ name, settings }: Cloud) {
    this.settings = readSettings(settings);
    this.folder = folderOf(settings);
    // Otherwise a missing disk or a typing error would be taken for a new cloud.
    if (this.settings.folder !== undefined && !existsSync(this.folder))
      throw new MusterError(
        'invalid',
        `clouds.${name}.folder: There is no ${this.folder}. Make it, or mount its disk.`,
      );
    this.backend = new FolderBackend(this.folder, systemClock);
    this.networks = new Collection(this.backend, 'networks', networkSchema);
    this.machines = new Collection(this.backend, 'machines', machineSchema);
    this.volumes = new Collection(this.backend, 'volumes', volumeSchema);
    this.backups = new Collection(this.backend, 'backups', backupSchema);
    this.images = new Collection(this.backend, 'images', imageSchema);
  }

  path(...parts: string[]): string {
    return join(this.folder, ...parts);
  }

  /** Makes it if need be. */
  subfolder(...parts: string[]): string {
    mkdirSync(this.path(...parts), { recursive: true, mode: 0o700 });
    return this.path(...parts);
  }

  diskOf(kind: 'volumes' | 'backups' | 'images' | 'downloads', key: string): string {
    return this.path(kind, `${key}.qcow2`);
  }

  /** Has `write` make and sync a file, and then puts it in its place, so that no disk is ever seen in part. */
  async writeDisk(
    kind: Parameters<LocalHost['diskOf']>[0],
    key: string,
    write: (file: string) => Promise<void>,
  ): Promise<void> {
    const file = join(this.subfolder('partial'), `${kind}-${key}`);
    this.#sweepPartial();
    rmSync(file, { force: true });
    try {
      await write(file);
      this.subfolder(kind);
      renameSync(file, this.diskOf(kind, key));
      new Folder(this.folder, kind).sync();
    } finally {
      rmSync(file, { force: true });
    }
  }

  /** Works while no other process can start a machine or change a record. Long work stays outside it. */
  locked<T>(work: () => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      const lock = await this.backend.lock('lock', lockWaitMs, 'quick');
      if (!lock) throw new MusterError('unavailable', `${this.folder} is locked by a suspended process. Try again.`);
      try {
        return await work();
      } finally {
        await lock.release();
      }
    });
  }

  /** A writer that is killed leaves its file. */
  #sweepPartial(): void {
    const folder = new Folder(this.folder, 'partial');
    for (const file of folder.entries().map((name) => folder.file(name)))
      if (Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) > dayMs) rmSync(file, { force: true });
  }
}
