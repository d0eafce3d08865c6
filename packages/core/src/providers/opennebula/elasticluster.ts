import type { Dialect } from '../../cloud/config/dialect.ts';
import { isFlavor } from './flavor.ts';

export const elasticluster: Dialect = {
  provider: 'opennebula',
  secretFrom: 'ONE_PASSWORD',
  userDataKey: 'start_script',
  cloud(stanza) {
    const { ONE_URL, ONE_XMLRPC, ONE_USERNAME } = stanza.env;
    const secret = stanza.get('password')?.value;
    const keys = {
      endpoint: stanza.get('endpoint') ?? (ONE_URL || ONE_XMLRPC ? undefined : 'http://localhost:2633/RPC2'),
      user: stanza.get('username') ?? (ONE_USERNAME || undefined),
    };
    if (secret !== undefined && keys.user === undefined)
      stanza.idle({ password: 'with no username, the credentials come from the file that ONE_AUTH names' });
    return { keys, secret: secret === undefined || keys.user === undefined ? undefined : { secret } };
  },
  pool(kind, { login }) {
    login.idle({ user_key_name: 'OpenNebula has no named key pairs' });
    const flavor = kind.get('flavor');
    return {
      // There a word such as `small` is a VM template's name.
      ...(flavor && !isFlavor(flavor.value) && { size: flavor.as(`template:${flavor.value}`) }),
      networks: kind.get('network_ids')?.items,
      security_groups: kind.get('security_group')?.items,
    };
  },
};
