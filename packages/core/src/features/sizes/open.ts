import { MusterError } from '../../base/errors.ts';
import type { Sizing } from '../../cloud/sizing.ts';
import type { Session } from '../../engine/session.ts';
import type { Cloud } from '../../model/template.ts';

export async function openSizing({ clouds }: Session, cloud: Cloud): Promise<Sizing> {
  const provider = await clouds.open(cloud);
  if (!provider.sizing) throw new MusterError('refused', `${cloud.name} (${cloud.provider}) cannot list its sizes.`);
  // Bad credentials are then reported as they are everywhere else.
  await provider.identify();
  return provider.sizing();
}
