import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { Cluster, User } from '@kubernetes/client-node/dist/config_types.js';
import { parseDocument } from 'yaml';
import * as z from 'zod';
import { MusterError } from '../base/errors.ts';
import { readSettingsFile } from '../base/text-file.ts';
import { lastLine, listed } from '../base/wording.ts';
import type { Drain } from '../model/setup.ts';
import type { SchedulerContext } from './contract.ts';

export type KubernetesDrain = Extract<Drain, { kind: 'kubernetes' }>;

/** An API server, and who we are to it. */
export interface KubernetesTarget {
  cluster: Cluster;
  user: User;
  /** What a relative path in the user's entry starts from. */
  folder: string;
  tokenFile?: string | undefined;
  /** Completes "The API server". */
  description: string;
}

const k3sFile = '/etc/rancher/k3s/k3s.yaml';

/** The client overlooks `tokenFile`. */
const tokenFilesSchema = z.object({
  users: z.array(z.object({ name: z.string(), user: z.object({ tokenFile: z.string().optional() }).nullish() })),
});

export async function findTarget(
  drain: KubernetesDrain,
  schedulerContext: SchedulerContext,
): Promise<KubernetesTarget> {
  if (drain.kubeconfig) return fromFiles([drain.kubeconfig], drain.context);
  const masters = schedulerContext.cluster.template.pools.filter(({ groups }) => groups.includes('kubernetes_master'));
  const pools = masters.map(({ name }) => name);
  if (pools.length > 0 && !drain.context) return fromMaster(pools, schedulerContext);
  const named = (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  const usual = named.length > 0 ? named.map((file) => resolve(file)) : [join(homedir(), '.kube', 'config')];
  const present = usual.filter((file) => existsSync(file));
  return fromFiles(present.length > 0 ? present : usual, drain.context);
}

/** As with kubectl, the first file to define a thing wins. The client's own merging refuses repeats. */
function fromFiles(files: string[], chosen: string | undefined): KubernetesTarget {
  const sources = files.map((file) => {
    const text = read(file);
    const config = parse(text, file);
    config.makePathsAbsolute(dirname(file));
    return { file, text, config };
  });
  const fault = (what: string): Error => new MusterError('config', `The kubeconfig ${listed(files)} ${what}`);
  const name = chosen ?? sources.map(({ config }) => config.currentContext).find(Boolean);
  const contexts = sources.flatMap(({ config }) => config.contexts);
  const context = contexts.find((candidate) => candidate.name === name);
  if (!context) {
    const choice = listed(contexts.map((candidate) => candidate.name)) || 'none';
    throw fault(`has no ${name ? `context ${name}` : 'current context'}. It has ${choice}. Set drain.context.`);
  }
  const cluster = sources.map(({ config }) => config.getCluster(context.cluster)).find(Boolean);
  if (!cluster) throw fault(`has no cluster ${context.cluster}, which its context ${name} names.`);
  const address = URL.canParse(cluster.server) ? new URL(cluster.server) : null;
  if (address?.protocol !== 'https:' && address?.protocol !== 'http:')
    throw fault(`has no https:// address as the server of ${cluster.name}.`);
  const source = sources.find(({ config }) => config.getUser(context.user));
  const users = source && tokenFilesSchema.safeParse(parseDocument(source.text).toJS()).data?.users;
  return {
    cluster,
    user: source?.config.getUser(context.user) ?? { name: 'anonymous' },
    folder: dirname(source?.file ?? '.'),
    tokenFile: users?.find((entry) => entry.name === context.user)?.user?.tokenFile,
    description: `at ${address.host} (context ${name} of ${listed(files)})`,
  };
}

function read(file: string): string {
  return readSettingsFile(file, (reason, code) => {
    const cause = code === 'ENOENT' ? 'does not exist. Name one with drain.kubeconfig.' : `cannot be read: ${reason}`;
    return new MusterError('config', `The kubeconfig ${file} ${cause}`);
  });
}

function parse(text: string, place: string): KubeConfig {
  const config = new KubeConfig();
  try {
    if (text.trim()) config.loadFromString(text);
    return config;
  } catch {
    // The parser's own message quotes the file, and so perhaps a token.
    const line = parseDocument(text).errors[0]?.linePos?.[0].line;
    const cause = line ? `is not valid YAML, at line ${line}` : 'is not a valid kubeconfig';
    throw new MusterError('config', `${place} ${cause}. Check it with \`kubectl config view\`.`);
  }
}

async function fromMaster(
  pools: string[],
  { nodes, reach, signal: outer }: SchedulerContext,
): Promise<KubernetesTarget> {
  const master = nodes.find(({ pool, state, stray }) => pools.includes(pool) && state === 'running' && !stray);
  if (!master) throw new MusterError('unavailable', `No node of ${listed(pools)}, where its server is, is running.`);
  const way = await reach();
  const signal = AbortSignal.any([outer, AbortSignal.timeout(60_000)]);
  const script = `cat ${k3sFile} 2>/dev/null || sudo -n cat ${k3sFile}\n`;
  const { code, stdout, stderr } = await way.run(master, 'sh -s', { signal, input: script });
  const place = `${k3sFile} on ${master.name}`;
  if (code !== 0) throw new MusterError('unavailable', `${place} cannot be read (${lastLine(stderr)}).`);
  const config = parse(stdout, place);
  const [cluster, user] = [config.getCurrentCluster(), config.getCurrentUser()];
  if (!cluster?.caData || !user?.certData || !user.keyData || !URL.canParse(cluster.server))
    throw new MusterError('config', `${place} lacks a server or its certificates. Name another with drain.kubeconfig.`);
  const port = await way.forward(master, Number(new URL(cluster.server).port) || 443, outer);
  // Only certificates are taken, so that a node cannot have this machine run a plugin or send one of its files.
  return {
    cluster: { name: 'k3s', server: `https://127.0.0.1:${port}`, caData: cluster.caData, skipTLSVerify: false },
    user: { name: 'k3s', certData: user.certData, keyData: user.keyData },
    folder: '/',
    description: `on ${master.name}`,
  };
}
