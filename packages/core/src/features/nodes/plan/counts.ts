import { parseCidr, roomIn } from '../../../base/cidr.ts';
import { MusterError } from '../../../base/errors.ts';
import { gatewayPool } from '../../../model/gateway.ts';
import { mostNodes } from '../../../model/names.ts';
import { noSuchPool } from '../../../model/target.ts';
import { gatewayOf, type Template } from '../../../model/template.ts';

/** `compute=20`, `gpu=+2` or `compute=-5`. */
export interface CountRequest {
  pool: string;
  amount: number;
  relative: boolean;
}

export function parseCounts(words: readonly string[]): CountRequest[] {
  const seen = new Set<string>();
  return words.map((word) => {
    const [, pool, sign, digits] = /^([^=]+)=([+-]?)(\d{1,15})$/.exec(word) ?? [];
    if (pool === undefined) {
      throw new MusterError(
        'usage',
        `${word} is not a count. Write POOL=N with a whole number, such as compute=20, compute=+2 or compute=-5.`,
      );
    }
    if (seen.has(pool)) throw new MusterError('usage', `The pool ${pool} is given twice. Give each pool one count.`);
    seen.add(pool);
    return { pool, amount: sign === '-' ? -Number(digits) : Number(digits), relative: sign !== '' };
  });
}

/** Every pool's count once the requests are met. Refuses what the pools' bounds or the subnet do not allow. */
export function applyCounts(
  owner: string,
  template: Template,
  current: (pool: string) => number,
  requests: readonly CountRequest[],
): Map<string, number> {
  const counts = new Map(template.pools.map((pool) => [pool.name, current(pool.name)]));
  for (const { pool: name, amount, relative } of requests) {
    const pool = template.pools.find((candidate) => candidate.name === name);
    if (!pool) throw noSuchPool(owner, name, [...counts.keys()]);
    const count = relative ? current(name) + amount : amount;
    if (name === gatewayPool && gatewayOf(template) && count !== 1)
      throw new MusterError(
        'usage',
        `${owner} always has one gateway. \`muster rebuild ${owner}/${name}\` replaces it, and \`muster set\` changes its size.`,
      );
    const max = pool.max ?? mostNodes;
    if (count < pool.min || count > max) {
      const bound = count > max ? `above its max of ${max}` : `below its min of ${pool.min}`;
      throw new MusterError(
        'usage',
        `${owner}: that would take ${name} from ${current(name)} to ${count}, ${bound}. Choose a count from ${pool.min} to ${max}.`,
      );
    }
    counts.set(name, count);
  }

  const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
  const { network } = template;
  const subnet = network.kind === 'own' ? parseCidr(network.subnet) : null;
  if (network.kind === 'own' && subnet && total > roomIn(subnet)) {
    throw new MusterError(
      'usage',
      `${owner}: ${total} nodes do not fit its subnet, ${network.subnet}, which has room for ${roomIn(subnet)}. Ask for fewer.`,
    );
  }
  if (total > mostNodes)
    throw new MusterError('usage', `${owner}: a cluster holds at most ${mostNodes} nodes. Ask for fewer.`);
  return counts;
}

/** A template with the counts that a new cluster of it is asked to have. */
export function withCounts(owner: string, template: Template, requests: readonly CountRequest[]): Template {
  const counts = applyCounts(owner, template, (pool) => countIn(template, pool), requests);
  return {
    ...template,
    pools: template.pools.map((pool) => ({ ...pool, count: counts.get(pool.name) ?? pool.count })),
  };
}

export function countIn(template: Template, pool: string): number {
  return template.pools.find(({ name }) => name === pool)?.count ?? 0;
}
