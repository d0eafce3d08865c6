/** Patterns of what must not be in an image, by kind. They are deleted, and then looked for again. */
const ofTheMachine = {
  identity: [
    '/etc/ssh/ssh_host_*',
    '/var/lib/systemd/random-seed',
    '/var/lib/systemd/credential.secret',
    '/var/lib/dhcp/*.lease*',
    '/var/lib/dhclient/*.lease*',
    '/var/lib/NetworkManager/*.lease',
    '/var/lib/NetworkManager/secret_key',
    '/etc/udev/rules.d/70-persistent-net.rules',
  ],
  cloudInit: [
    '/var/lib/cloud/instance',
    '/var/lib/cloud/instances/*',
    '/var/lib/cloud/data/*',
    '/var/lib/cloud/sem/*',
    '/etc/netplan/50-cloud-init.yaml',
    '/etc/network/interfaces.d/50-cloud-init*',
    '/etc/NetworkManager/system-connections/cloud-init-*',
  ],
  secrets: [
    '/etc/munge/*.key',
    '/etc/rancher/node',
    '/etc/rancher/k3s/k3s.yaml',
    '/etc/rancher/k3s/agent-token',
    '/etc/systemd/system/k3s*.service.env',
    '/var/lib/rancher/k3s/server',
    '/var/lib/rancher/k3s/agent/*.key',
    '/var/lib/rancher/k3s/agent/*.crt',
    '/var/lib/rancher/k3s/agent/*.kubeconfig',
    '/etc/wireguard/*',
    '/var/lib/muster-desktop/password',
    '/etc/openstack/clouds.yaml',
    '/etc/openstack/secure.yaml',
  ],
  agents: [
    '/var/lib/waagent/*.xml',
    '/var/lib/waagent/*.pem',
    '/var/lib/waagent/*.prv',
    '/var/lib/waagent/*.crt',
    '/var/lib/waagent/*.p7m',
    '/var/lib/waagent/provisioned',
    '/var/lib/amazon/ssm/Vault',
    '/var/lib/amazon/ssm/registration',
  ],
};

const ofEachHome = [
  '.ssh/authorized_keys*',
  '.ssh/id_*',
  '.ssh/known_hosts*',
  '.*_history',
  '.lesshst',
  '.viminfo',
  '.ansible/tmp',
  '.aws/credentials',
  '.aws/cli/cache',
  '.aws/sso/cache',
  '.azure',
  '.config/gcloud',
  '.config/openstack',
  '.one/one_auth',
  '.kube/config',
  '.docker/config.json',
  '.git-credentials',
  '.netrc',
  '.vault-token',
];

export const cleanMark = 'muster: clean';
export const leftMark = 'muster: left ';
export const noCloudInitMark = 'muster: no cloud-init';

/**
 * For root, on a builder only. It locks everyone out, so it checks its own work in the same session. Its argument is the
 * name of the builder, without which it does nothing.
 */
export const cleaningScript = `case $1 in image-*) ;; *) echo 'This is for builders.' >&2; exit 2 ;; esac
exec </dev/null
PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin:/usr/local/bin
has() { command -v "$1" >/dev/null; }
each() {
  for path in ${Object.values(ofTheMachine).flat().join(' ')}; do $1 "$path"; done
  cut -d: -f6 /etc/passwd | sort -u | while read -r home; do
    [ -d "$home" ] || continue
    # A home on a server is no part of the image, and other machines use it.
    case $(stat -f -c %T "$home/") in nfs* | cifs | smb* | lustre | ceph | gpfs | fuse* | beegfs | fhgfs | afs) continue ;; esac
    for path in ${ofEachHome.map((pattern) => `"$home"/${pattern}`).join(' ')}; do $1 "$path"; done
  done
}
delete() { rm -rf --one-file-system -- "$1"; }
look() { if [ -e "$1" ] || [ -L "$1" ]; then echo "${leftMark}$1"; fi; }

# These would write their keys and seeds again, some as the machine stops.
if [ -d /run/systemd/system ]; then
  for unit in k3s k3s-agent munge systemd-random-seed rsyslog; do systemctl stop $unit 2>/dev/null; done
fi
if has waagent && [ -e /var/lib/waagent/ovf-env.xml ]; then
  waagent -force -deprovision >&2 || echo "${leftMark}the state of Azure's agent"
fi
has cloud-init || echo '${noCloudInitMark}'
if has apt-get; then apt-get clean; elif has dnf; then dnf clean -q all; fi
each delete
if [ -e /etc/machine-id ]; then : >/etc/machine-id; fi
[ -L /var/lib/dbus/machine-id ] || rm -f /var/lib/dbus/machine-id
find /tmp /var/tmp -xdev -mindepth 1 -delete 2>/dev/null
find /var/log -xdev -type f \\( -name '*.journal*' -o -name '*.gz' -o -name '*.[0-9]' -o -name 'cloud-init*' \\) -delete
find /var/log -xdev -type f -size +0 -exec truncate -s 0 {} +
sync

each look
if [ -s /etc/machine-id ]; then look /etc/machine-id; fi
[ -L /var/lib/dbus/machine-id ] || look /var/lib/dbus/machine-id
echo '${cleanMark}'
`;
