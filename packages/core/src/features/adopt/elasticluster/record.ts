import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { join as shellJoin } from 'shlex';
import { LineCounter, parseDocument } from 'yaml';
import * as z from 'zod';
import { MusterError } from '../../../base/errors.ts';
import { readText } from '../../../base/text-file.ts';
import { printable } from '../../../base/wording.ts';
import type { Config } from '../../../model/config.ts';

/** What Muster takes from ElastiCluster's record of a cluster. The rest may hold secrets, and is dropped unread. */
export interface StoredCluster {
  file: string;
  name: string;
  template: string | null;
  sshTo: string | null;
  privateKey: string | null;
  nodes: StoredNode[];
}

export interface StoredNode {
  name: string;
  kind: string;
  /** Null if it never started. Azure's two parts are joined with `/`. */
  id: string | null;
  flavor: string | null;
  image: string | null;
  user: string | null;
  ips: string[];
}

export const mostStorageBytes = 8 * 2 ** 20;
const mostEntries = 10_000;
const endings = ['.yaml', '.json', '.pickle'];
export const recordEnding = new RegExp(`(\\${endings.join('|\\')})$`);

const word = z.union([z.string().max(1024), z.number()]).transform((value) => printable(String(value)).trim());
const hint = word.nullable().catch(null);
const parts = z.array(word).max(2);
const id = z.union([word, parts.transform((list) => list.join('/'))]).nullish();
const nodeSchema = z.object({
  name: word,
  instance_id: id,
  flavor: hint,
  image_id: hint,
  image_user: hint,
  ips: z.array(hint).max(64).catch([]),
});
const listsSchema = z.object({ nodes: z.record(z.string(), z.custom<unknown[]>(Array.isArray)) });
const clusterSchema = z.object({
  name: hint,
  template: hint,
  ssh_to: hint,
  user_key_private: hint,
  nodes: z.record(z.string(), z.array(nodeSchema)),
  paused_nodes: z.record(z.string(), z.object({ instance_id: id }).catch({})).catch({}),
});

export function storageFolder(config: Pick<Config, 'elasticlusterStorage'>, given?: string): string {
  return resolve(given ?? config.elasticlusterStorage ?? join(homedir(), '.elasticluster', 'storage'));
}

/** `word` is a cluster's name in that folder, or a file's path. */
export function findStorageFile(word: string, folder: string): string {
  if (word.includes('/') || (endings.includes(extname(word)) && existsSync(word))) return resolve(word);
  const file = endings.map((ending) => join(folder, word + ending)).find((path) => existsSync(path));
  if (file) return file;
  throw new MusterError(
    'usage',
    printable(
      `${folder} has no ${word}.yaml or ${word}.json. Check the name, or give ElastiCluster's folder with --storage.`,
    ),
  );
}

export function readStoredCluster(file: string): StoredCluster {
  const refusal = (cause: string): MusterError => new MusterError('usage', printable(`Cannot read ${file}: ${cause}`));
  const damage = (cause: string): MusterError =>
    refusal(`${cause} Fix it, or use a copy that \`elasticluster list-nodes\` can read.`);
  if (extname(file) === '.pickle') throw refusePickle(file);
  const text = readText(file, mostStorageBytes, refusal);
  if (text === null) throw refusal('it is over 8 MB, which is more than any record of a cluster.');
  if (isPickle(text)) throw refusePickle(file);

  const data = parse(text, damage);
  const lists = listsSchema.safeParse(data).data?.nodes;
  if (!lists) throw damage("it is not ElastiCluster's record of a cluster, which lists `nodes` by their kind.");
  // Counted first, since aliases can make a short file stand for very many.
  if (Object.values(lists).reduce((sum, { length }) => sum + length, 0) > mostEntries)
    throw refusal(`it lists more than ${mostEntries} nodes.`);
  const { data: stored, error } = clusterSchema.safeParse(data);
  if (!stored) throw damage(`${error.issues[0]?.path.join('.').slice(0, 200)} is missing or malformed.`);

  const paused = new Map(Object.entries(stored.paused_nodes));
  const nodes = Object.entries(stored.nodes).flatMap(([kind, entries]) =>
    entries.map((entry) => ({
      name: entry.name,
      kind: printable(kind),
      id: entry.instance_id || paused.get(entry.name)?.instance_id || null,
      flavor: entry.flavor,
      image: entry.image_id,
      user: entry.image_user,
      ips: entry.ips.filter((ip) => ip !== null),
    })),
  );
  const name = stored.name || basename(file, extname(file));
  return { file, name, template: stored.template, sshTo: stored.ssh_to, privateKey: stored.user_key_private, nodes };
}

/** JSON is YAML too. Python's tags are passed over, and no message quotes the file. */
function parse(text: string, damage: (cause: string) => Error): unknown {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, uniqueKeys: false, logLevel: 'error' });
  const [error] = document.errors;
  if (error) throw damage(`it is cut short or damaged near line ${lineCounter.linePos(error.pos[0]).line}.`);
  try {
    return document.toJS({ maxAliasCount: -1 });
  } catch {
    throw damage('it is damaged: an alias in it has no anchor.');
  }
}

/** From protocol 2 on, it starts with the byte 0x80 and its version. */
function isPickle(text: string): boolean {
  return (
    (text.startsWith('\uFFFD') && text.charCodeAt(1) <= 5) || /^(ccopy_?reg\n|\(dp\d+\n|\(ielasticluster)/.test(text)
  );
}

/** ElastiCluster has no command that converts one: its `export` packs the file as it is. */
function refusePickle(file: string): MusterError {
  const name = basename(file, extname(file));
  const script =
    'import pickle, sys; from elasticluster.repository import YamlRepository as Y; ' +
    'cluster = pickle.load(open(sys.argv[1], "rb")); Y.dump(cluster, open(sys.argv[2], "w"))';
  const target = join(dirname(file), extname(file) === '.yaml' ? `${name}-converted.yaml` : `${name}.yaml`);
  const lines = [
    `${file} is a Python pickle, which Muster never loads, since that can run any code.`,
    'If you trust it, convert it with the Python that ElastiCluster is installed in, and adopt the result:',
    `  python -c '${script}' ${shellJoin([file, target])}`,
  ];
  return new MusterError('refused', lines.map(printable).join('\n'));
}
