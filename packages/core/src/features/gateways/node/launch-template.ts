import { gatewayPool } from '../../../model/gateway.ts';
import { gatewayOf, type Template } from '../../../model/template.ts';

/** A template as a cloud is to launch it. The record keeps only the user's own data for the gateway. */
export async function asLaunched(template: Template): Promise<Template> {
  if (!gatewayOf(template)) return template;
  const { gatewayUserData } = await import('./user-data.ts');
  const pools = template.pools.map((pool) =>
    pool.name === gatewayPool ? { ...pool, userData: gatewayUserData(pool.userData) } : pool,
  );
  return { ...template, pools };
}
