// The test hosts' kernel has no NFS. Scripts stand in for its programs, and a folder on the client for the export.
import { hostsConfig, startHosts } from '../fakes/hosts/hosts.ts';
import assert from 'node:assert/strict';
import { test } from 'node:test';

const standIns = `put() { printf '#!/bin/bash\\n%s\\n' "$2" | install /dev/stdin "$1"; }
put /usr/local/bin/dpkg-query 'echo installed'
put /usr/local/bin/exportfs 'cp /etc/exports /run/exported'
put /usr/local/bin/mount 'exec /bin/mount --bind /srv/export "\${@: -1}"'
put /etc/init.d/nfs-server '### BEGIN INIT INFO
# Provides: nfs-server
# Default-Start: 2
### END INIT INFO'
cp -a /home /srv/export
touch /srv/export/shared`;

test('/home is exported to the nodes, and mounted only if the login user can still get in', async (t) => {
  const hosts = await startHosts(t);
  const user = hosts.sandbox(hostsConfig({ login: 'groups: [nfs_server]', compute: 'count: 1' }));
  await user.run('up lab --yes --no-setup');
  const [server, client] = [await hosts.host(user, 'login001'), await hosts.host(user, 'compute001')];
  for (const host of [server, client]) await host.run(standIns);

  await client.run('chown root /srv/export/admin/.ssh/authorized_keys');
  const { stdout, stderr } = await user.run('setup lab --yes', 1);
  assert.match(stdout + stderr, /would lock admin out/);
  await client.run('test ! -e /home/shared; ! grep login001 /etc/fstab');

  await client.run('chown admin /srv/export/admin/.ssh/authorized_keys');
  await user.run('setup lab --yes');
  assert.ok((await server.run('cat /run/exported')).includes(`\n/home ${client.privateIp}(rw,`));
  assert.match(await client.run('cat /etc/fstab'), /^login001:\/home \/home nfs vers=4,/m);
  await user.run('ssh lab/compute001 -- test -e /home/shared');
});
