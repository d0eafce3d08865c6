import * as z from 'zod';
import type { Dialect } from '../../cloud/config/dialect.ts';
import type { IniValue } from '../../cloud/config/ini-value.ts';
import type { Stanza } from '../../cloud/config/stanza.ts';

const ownTemplates = 'Muster makes the network and the machines itself. `muster stack deploy` takes an ARM template';
const withdrawn = 'ElastiCluster ignored it too';

export const elasticluster: Dialect = {
  provider: 'azure',
  secretFrom: 'AZURE_CLIENT_SECRET',
  cloud(stanza) {
    stanza.idle({
      vm_deployment_template: ownTemplates,
      net_deployment_template: ownTemplates,
      certificate: withdrawn,
      wait_timeout: withdrawn,
    });
    const location = stanza.get('location');
    const secret = stanza.get('secret')?.value;
    const keys = {
      subscription: idOf(stanza, 'subscription_id', z.guid()),
      tenant: idOf(stanza, 'tenant_id', z.string().regex(/^[\w.-]+$/)),
      client: idOf(stanza, 'client_id', z.string().regex(/^[\w.-]+$/)),
      location: location?.as(location.value.toLowerCase().replaceAll(' ', '')) ?? 'westus',
    };
    return { keys, secret: secret === undefined ? undefined : { secret } };
  },
  pool(kind, { login }) {
    kind.idle({
      security_group: 'on Azure a cluster has its own, as it had in ElastiCluster',
      network_ids: 'on Azure a cluster has its own network, as it had in ElastiCluster',
      location: "as in ElastiCluster, only the location in the cloud's section is used. Move it there",
    });
    login.idle({ user_key_name: 'Azure has no named key pairs' });
    const disk = { size: kind.get('boot_disk_size'), type: kind.get('storage_account_type') ?? 'Standard_LRS' };
    return { public_ip: 'true', disk };
  },
  ownNetwork: { nat: 'false', ssh_from: ['0.0.0.0/0'] },
  playbookVars: (settings) => ({
    azure_client_id: settings.client ?? process.env.AZURE_CLIENT_ID ?? '',
    azure_location: settings.location ?? '',
    azure_subscription_id: settings.subscription ?? process.env.AZURE_SUBSCRIPTION_ID ?? '',
    azure_tenant_id: settings.tenant ?? process.env.AZURE_TENANT_ID ?? '',
  }),
};

/** A config is read before its placeholders are filled in, so one is no reason to drop its clusters. */
function idOf(stanza: Stanza, key: string, schema: z.ZodType): IniValue | undefined {
  const setting = stanza.get(key);
  if (!setting || schema.safeParse(setting.value).success) return setting;
  stanza.warn(setting.entry, `This is not an id, so AZURE_${key.toUpperCase()} is used instead. Write the id here.`);
  return undefined;
}
