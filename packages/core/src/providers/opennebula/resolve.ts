import type { Resolution } from '../../model/cluster.ts';
import type { Pool, Template } from '../../model/template.ts';
import { printable } from '../../model/wording.ts';
import { type Findings, findingsFrom, refusal } from '../findings.ts';
import { faultOfOwner, type Image, images, pick, type VmTemplate, vmTemplates } from './catalogue.ts';
import type { Details, Source } from './details.ts';
import { resolveNetworks } from './network-choice.ts';
import { listAll } from './pages.ts';
import { review } from './review.ts';
import type { Session } from './session.ts';
import { readPoolSettings } from './settings.ts';
import { capacityOf, fromTemplate, typeOf } from './sizes.ts';

const usableImageStates = { ready: 1, used: 2 };

type Complain = (key: string, message: string) => void;

/** `kept` is of a cluster that exists, whose networks stay the ones that it has. */
export async function resolveTemplate(
  session: Session,
  template: Template,
  kept?: Details,
): Promise<{ resolution: Resolution; notes: string[] }> {
  const findings = findingsFrom(review(template));
  const needsTemplates = template.pools.some((pool) => readPoolSettings(pool).template !== undefined);
  const [allImages, allTemplates, networks] = await Promise.all([
    listAll(session, images, 'anyone'),
    needsTemplates ? listAll(session, vmTemplates, 'anyone') : [],
    resolveNetworks(session, template, findings, kept),
  ]);
  const resolved = template.pools.map((pool) => resolvePool(pool, allTemplates, allImages, findings));
  if (findings.faults.length > 0) throw refusal(template, session.endpoint, findings);
  const details: Details = { ...networks, pools: resolved.map(({ source }) => source) };
  return { resolution: { pools: resolved.map(({ shown }) => shown), details }, notes: findings.notes };
}

function resolvePool(
  pool: Pool,
  allTemplates: VmTemplate[],
  allImages: Image[],
  { faults }: Findings,
): { shown: Resolution['pools'][number]; source: Source } {
  const complain: Complain = (key, message) => void faults.push(printable(`pools.${pool.name}.${key}: ${message}`));
  const base = chooseTemplate(pool, allTemplates, complain);
  const image = chooseImage(pool, allImages, complain);
  const types = pool.sizes.map((size) => {
    const { VCPU = '1', MEMORY } = base?.TEMPLATE ?? {};
    const capacity = capacityOf(size === fromTemplate ? `${VCPU}x${MEMORY}` : size);
    if (base && size === fromTemplate && !capacity)
      complain('size', `The VM template ${base.NAME} sets no memory. Give the pool a size.`);
    return capacity ? typeOf(capacity) : size;
  });
  const names = [base && `template ${base.NAME} (${base.ID})`, image && `${image.NAME} (${image.ID})`];
  return {
    shown: { name: pool.name, types, image: printable(names.filter(Boolean).join(' with ')) },
    source: { pool: pool.name, template: base?.ID ?? null, image: image?.ID ?? null },
  };
}

function chooseTemplate(pool: Pool, all: VmTemplate[], complain: Complain): VmTemplate | undefined {
  const wanted = readPoolSettings(pool).template;
  if (wanted === undefined) return undefined;
  const { found, fault } = pick('VM template', wanted, all);
  const objection = found ? faultOfOwner(found) : fault;
  if (objection) complain('template', objection);
  if (found?.TEMPLATE.DISK.length === 0 && pool.image === fromTemplate)
    complain('image', `The VM template ${found.NAME} has no disk. Give the pool an image.`);
  return found;
}

function chooseImage({ image, disk }: Pool, all: Image[], complain: Complain): Image | undefined {
  if (image === fromTemplate) return undefined;
  const { found, fault } = pick('image', image, all);
  if (!found) complain('image', fault);
  else if (found.PERSISTENT === 1)
    complain('image', `${found.NAME} is persistent, so one VM alone can use it. Choose an image that is not.`);
  else if (!Object.values(usableImageStates).includes(found.STATE))
    complain('image', `${found.NAME} is not ready. See why with \`oneimage show ${found.ID}\`.`);
  else if (disk.sizeGb !== null && disk.sizeGb * 1024 < found.SIZE)
    complain('disk', `${found.NAME} needs ${Math.ceil(found.SIZE / 1024)} GB. Choose that or more.`);
  return found;
}
