import { existsSync } from 'node:fs';
import { MusterError } from '../../../base/errors.ts';
import { readText } from '../../../base/text-file.ts';
import { mostStorageBytes, type StoredCluster } from './record.ts';

/** The host keys that ElastiCluster met, by address, each as `type base64`. They lie beside its record. */
export function readHostKeys(stored: StoredCluster): Map<string, string[]> {
  const file = `${stored.file.replace(/\.\w+$/, '')}.known_hosts`;
  const refusal = (reason: string): Error => new MusterError('usage', `Cannot read ${file}: ${reason}`);
  const text = existsSync(file) ? readText(file, mostStorageBytes, refusal) : '';
  if (text === null) throw refusal('it is over 8 MB. Move it away, to trust each host key on first use.');
  const keys = new Map<string, string[]>();
  for (const line of text.split('\n')) {
    const [, hosts, key] = /^\s*(\S+) ((?:ssh|ecdsa)-[\w@.-]+ [A-Za-z0-9+/]+=*)(?:\s|$)/.exec(line) ?? [];
    if (hosts === undefined || key === undefined) continue;
    for (const host of hosts.split(',')) {
      const address = host.replace(/^\[(.*)\]:\d+$/, '$1');
      keys.set(address, [...(keys.get(address) ?? []).slice(-7), key]);
    }
  }
  return keys;
}
