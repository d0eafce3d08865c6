import { randomUUID } from 'node:crypto';
import { closeSync, constants, existsSync, fstatSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Cluster, type CommandRequest, paragraph, type Result } from '@muster/core';
import { cannotImport, pointerEntry, readArchive, readPointer } from './archive.ts';
import { codes, type Context } from './verb.ts';

type Entries = ReadonlyMap<string, Buffer>;

/** No file is written under a name that the zip gives, but for a cluster's name, which is checked. */
export async function importCluster(context: Context): Promise<number> {
  const entries = readArchive(context.name);
  const pointer = entries.get(pointerEntry);
  return pointer ? fromMuster(context, entries, pointer) : fromElasticluster(context, entries);
}

async function fromMuster(context: Context, entries: Entries, pointer: Buffer): Promise<number> {
  const { session } = context;
  const { id, name, cloud } = readPointer(context.name, pointer);
  // This config may have another name for the cloud. The id finds the cluster only where it really is.
  const isKnown = session.config().clouds.some((known) => known.name === cloud);
  const code = await adopt(context, entries, name, { cluster: id, ...(isKnown && { cloud }) });
  const hostKeys = entries.get(`${name}.known_hosts`);
  if (code === codes.done && hostKeys) {
    const fd = session.store.hostKeys.open(`${id}.known_hosts`, constants.O_WRONLY);
    if (fstatSync(fd).size === 0) writeFileSync(fd, hostKeys);
    closeSync(fd);
  }
  return code;
}

async function fromElasticluster(context: Context, entries: Entries): Promise<number> {
  const { recordEnding } = context.engine;
  const [found, ...more] = [...entries].filter(([entry]) => /^\w[\w.+-]*$/.test(entry) && recordEnding.test(entry));
  if (!found || more.length > 0)
    throw cannotImport(
      context.name,
      `it holds ${found ? 'several clusters' : 'no cluster'}. Give a zip that \`elasticluster export\` made.`,
    );
  const [entry, content] = found;
  const name = entry.replace(recordEnding, '');
  const folder = mkdtempSync(join(tmpdir(), 'muster-import-'));
  // The file may hold passwords, and Ctrl-C skips `finally`.
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  process.once('exit', remove);
  try {
    writeFileSync(join(folder, entry), content);
    writeFileSync(join(folder, `${name}.known_hosts`), entries.get(`${name}.known_hosts`) ?? '');
    return await adopt(context, entries, name, { cluster: join(folder, entry), fromElasticluster: true });
  } finally {
    process.off('exit', remove);
    remove();
  }
}

async function adopt(
  context: Context,
  entries: Entries,
  exportedName: string,
  source: Omit<Extract<CommandRequest, { command: 'adopt' }>, 'command' | 'name'>,
): Promise<number> {
  const { name: file, values, session, storage, shell } = context;
  const name = values.get('rename') || exportedName;
  const sameName = await session.store.clusters.get(name);
  // An import that was cut short is finished by giving it again, since its file is not kept.
  if (sameName && !sameName.unclaimed?.length)
    throw cannotImport(file, `there is a cluster named ${name} already. Give this one another name with --rename.`);

  const keys = keysIn(entries);
  // Muster's store holds no credentials, so they go where ElastiCluster put them.
  const folder = join(storage, `keys-${randomUUID().slice(0, 8)}`);
  const withLogin = (cluster: Cluster): Cluster => {
    const { template } = cluster;
    if (!template.login) return cluster;
    const local = session.config().templates.find((known) => known.name === template.name)?.login;
    const saved = { user: template.login.user, key: join(folder, 'key') };
    const fallback = local && !existsSync(template.login.key) ? { ...local, user: saved.user } : template.login;
    return { ...cluster, template: { ...template, login: keys ? saved : fallback } };
  };
  const adjust = (result: Result): Result => {
    if (result.kind === 'proposals') {
      const proposals = result.proposals.map(({ plan, ...rest }) => ({
        ...rest,
        plan: { ...plan, cluster: withLogin(plan.cluster) },
      }));
      return { ...result, proposals };
    }
    if (result.kind !== 'amendment') return result;
    const { recordChange } = result;
    if (recordChange.changes.length === 0) throw cannotImport(file, recordChange.result);
    return { ...result, recordChange: { ...recordChange, after: recordChange.after && withLogin(recordChange.after) } };
  };

  try {
    if (keys) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      for (const [base, content] of keys) writeFileSync(join(folder, base), content, { mode: 0o600 });
    }
    const code = await context.muster({ request: { command: 'adopt', ...source, name, yes: true }, adjust });
    if (code !== codes.done) return code;
    if (!(await session.store.clusters.get(name)))
      throw cannotImport(file, 'its cluster is in this store under another name.');
    if (keys) shell.output.result(paragraph(`Its SSH keys are in ${folder}.`));
    return code;
  } finally {
    if (keys && !(await session.store.clusters.get(name))) rmSync(folder, { recursive: true, force: true });
  }
}

/** ElastiCluster keeps the keys' own file names, so they are known by how they begin. */
function keysIn(entries: Entries): [string, Buffer][] | null {
  const beginning = (shape: RegExp): Buffer | undefined =>
    [...entries.values()].find((content) => shape.test(content.toString('latin1', 0, 64)));
  const [secret, open] = [beginning(/^-----BEGIN [A-Z ]*PRIVATE KEY-/), beginning(/^(ssh|ecdsa|sk)-\S+ AAAA/)];
  return secret && open
    ? [
        ['key', secret],
        ['key.pub', open],
      ]
    : null;
}
