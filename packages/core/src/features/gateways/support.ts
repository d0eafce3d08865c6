import { MusterError } from '../../base/errors.ts';
import { gatewayPool } from '../../model/gateway.ts';
import { type Cloud, gatewayOf, type Template } from '../../model/template.ts';
import { definitionOf } from '../../providers/registry.ts';
import { asLaunched } from './node/launch-template.ts';

/** Refuses a gateway that the cloud cannot have. */
export async function requireGatewaySupport(cloud: Cloud, template: Template): Promise<void> {
  if (!gatewayOf(template)) return;
  const definition = definitionOf(cloud.provider);
  if (!definition.features.gateways)
    throw new MusterError(
      'config',
      `${template.name}.network.gateway: ${cloud.name} is on ${definition.features.title}, where Muster makes no gateways. Remove the key, or choose another cloud.`,
    );
  const objection = definition.review(await asLaunched(template)).find(({ path }) => path.includes('user_data'));
  if (objection)
    throw new MusterError(
      'config',
      `${template.name}.pools.${gatewayPool}.user_data, with what Muster adds to install WireGuard: ${objection.message}`,
    );
}
