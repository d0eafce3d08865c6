#!/usr/bin/env bash
# Starts Debian's OpenStack on loopback, with no hypervisor, switch or disks behind it. It needs root, and network and
# process namespaces of its own, whose end is what stops it. Usage: PASTE=DIR up.sh DIR, where PASTE comes from paste.ts.
set -euo pipefail
unset "${!OS_@}" http_proxy https_proxy HTTP_PROXY HTTPS_PROXY
LAUNCH=$(dirname "$(realpath "$0")")/launch.py
mkdir -p "$1"/{log,images,state,mq} && cd "$1" && D=$PWD PASTE=${PASTE:?}
KEYSTONE=http://127.0.0.1:5000/v3

daemon() { setsid -f "${@:2}" >"log/$1" 2>&1 </dev/null; }
await() { for _ in $(seq 240); do "$@" &>/dev/null && return; sleep 1; done; echo "never came up: $*" >&2; exit 1; }
manage() { local steps=("${@:3}"); /usr/bin/python3 "$LAUNCH" manage "$D/$1.conf" "${steps[@]/#/$2 }" >>"log/manage-$1" 2>&1; }
serve() { daemon "$1" /usr/bin/python3 "$LAUNCH" serve "$D/$1.conf" "${@:2}"; }
db() { echo "connection = mysql+pymysql://root@localhost/$1?unix_socket=$D/db.sock"; }
login() { printf '[%s]\nauth_type = password\nauth_url = %s\nusername = admin\npassword = secret\nproject_name = admin\nuser_domain_id = default\nproject_domain_id = default\nregion_name = RegionOne\n%s\n' "$1" $KEYSTONE "${2:-}"; }
conf() { # NAME; the service's own settings come on standard input and start in [DEFAULT]
  { printf '[DEFAULT]\nstate_path = %s/state\ntransport_url = rabbit://guest:guest@127.0.0.1/\n' "$D"
    cat; printf '[database]\n%s\n[oslo_concurrency]\nlock_path = %s/state\n' "$(db "$1")" "$D"
    login keystone_authtoken 'interface = public'; } >"$1.conf"
}

mariadb-install-db --no-defaults --user=root --datadir="$D/db" >log/db-install 2>&1
daemon db mariadbd --no-defaults --user=root --datadir="$D/db" --socket="$D/db.sock" --skip-networking \
  --innodb-flush-log-at-trx-commit=0 --innodb-doublewrite=0 --innodb-stats-persistent=0 --optimizer-search-depth=1
daemon mq env HOME="$D/mq" RABBITMQ_NODENAME=rabbit@localhost RABBITMQ_MNESIA_BASE="$D/mq" RABBITMQ_LOG_BASE="$D/mq" \
  RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS='+S 1 +sbwt none +sbwtdcpu none +sbwtdio none' \
  RABBITMQ_NODE_IP_ADDRESS=127.0.0.1 /usr/lib/rabbitmq/bin/rabbitmq-server
await mariadb-admin -S db.sock ping
for name in keystone glance placement neutron cinder nova nova_api nova_cell0; do mariadb -S db.sock -e "create database $name character set utf8"; done

conf keystone <<EOF
[identity]
password_hash_rounds = 4
[cache]
enabled = true
backend = dogpile.cache.memory
[fernet_tokens]
key_repository = $D/fernet
[fernet_receipts]
key_repository = $D/fernet
[credential]
key_repository = $D/fernet
EOF
conf glance <<EOF
bind_host = 127.0.0.1
workers = 0
[paste_deploy]
flavor = keystone
config_file = $PASTE/glance-common/glance-api-paste.ini
[glance_store]
filesystem_store_datadir = $D/images
EOF
conf placement <<<"[placement_database]"$'\n'"$(db placement)"
export PYTHONPATH=$D
mkdir -p wireless.egg-info
printf 'Name: wireless\nVersion: 1\n' >wireless.egg-info/PKG-INFO
printf '[neutron.ml2.mechanism_drivers]\nwireless = wireless:Driver\n' >wireless.egg-info/entry_points.txt
cat >wireless.py <<'EOF'
from neutron_lib.plugins.ml2 import api

class Driver(api.MechanismDriver):
    """Binds every port, with no switch behind it."""
    def initialize(self): pass
    def bind_port(self, port): port.set_binding(port.segments_to_bind[0]['id'], 'bridge', {}, status='ACTIVE')
EOF
conf neutron <<EOF
bind_host = 127.0.0.1
api_workers = 1
rpc_workers = 0
core_plugin = ml2
service_plugins = router
api_paste_config = $PASTE/neutron-common/api-paste.ini
notify_nova_on_port_status_changes = false
notify_nova_on_port_data_changes = false
[ml2]
type_drivers = local
tenant_network_types = local
mechanism_drivers = wireless
extension_drivers = port_security
EOF
cat >diskless.py <<'EOF'
import io
from cinder.volume import driver

class Driver(driver.VolumeDriver):
    """Cinder's bookkeeping with no disks behind it."""
    def _nothing(self, *args, **kwargs): pass
    check_for_setup_error = create_volume = delete_volume = extend_volume = create_snapshot = delete_snapshot = _nothing
    create_volume_from_snapshot = create_export = ensure_export = remove_export = terminate_connection = _nothing
    create_cloned_volume = _nothing
    def clone_image(self, *args, **kwargs): return {}, True
    def copy_volume_to_image(self, context, volume, glance, image): glance.update(context, image['id'], {}, io.BytesIO(bytes(1024)))
    def retype(self, *args, **kwargs): return True
    def initialize_connection(self, *args, **kwargs): return {'driver_volume_type': 'fake', 'data': {}}
    def get_volume_stats(self, refresh=False):
        return dict(volume_backend_name='fake', vendor_name='none', driver_version='1', storage_protocol='iSCSI',
                    total_capacity_gb=10**6, free_capacity_gb=10**6, reserved_percentage=0)
EOF
cat >tapeless.py <<'EOF'
from cinder.backup import driver, manager
from cinder.volume import volume_utils

volume_utils.brick_get_connector_properties = lambda *args, **kwargs: {}

class Manager(manager.BackupManager):
    """Connects to no disk."""
    def _attach_device(self, *args, **kwargs): return {'device': {'path': '/'}}
    def _detach_device(self, *args, **kwargs): pass

class Driver(driver.BackupDriver):
    """Keeps no data. Like the real drivers, it saves a volume's metadata and puts that back at a restore."""
    saved = {}
    def backup(self, backup, *args): self.saved[backup.id] = self.get_metadata(backup.volume_id)
    def restore(self, backup, volume_id, *args): self.put_metadata(volume_id, self.saved[backup.id])
    def delete_backup(self, backup): pass
    def check_for_setup_error(self): pass
EOF
conf cinder <<EOF
backup_manager = tapeless.Manager
backup_driver = tapeless.Driver
osapi_volume_listen = 127.0.0.1
osapi_volume_workers = 1
my_ip = 127.0.0.1
api_paste_config = $PASTE/cinder-common/api-paste.ini
glance_api_servers = http://127.0.0.1:9292
resource_query_filters_file = $PASTE/../../etc/cinder/resource_filters.json
enabled_backends = fake
backend_stats_polling_interval = 3
periodic_interval = 3
periodic_fuzzy_delay = 0
[fake]
volume_driver = diskless.Driver
$(login nova)
EOF
conf nova <<EOF
osapi_compute_listen = 127.0.0.1
osapi_compute_workers = 1
my_ip = 127.0.0.1
compute_driver = fake.FakeDriver
allow_resize_to_same_host = true
vif_plugging_is_fatal = false
block_device_allocate_retries_interval = 1
[quota]
instances = 40
cores = 200
ram = 400000
[wsgi]
api_paste_config = $PASTE/nova-common/api-paste.ini
[api_database]
$(db nova_api)
[conductor]
workers = 1
[scheduler]
workers = 1
[vnc]
enabled = false
$(login placement; login neutron; login cinder; login service_user 'send_service_user_token = true')
EOF

manage neutron neutron.db.migration.cli 'upgrade heads' &
manage keystone keystone.cmd.manage db_sync 'fernet_setup --keystone-user root --keystone-group root' \
  "bootstrap --bootstrap-password secret --bootstrap-public-url $KEYSTONE --bootstrap-region-id RegionOne"
daemon keystone keystone-wsgi-public --host 127.0.0.1 --port 5000 -- --config-file "$D/keystone.conf"
manage glance glance.cmd.manage db_sync
manage placement placement.cmd.manage 'db sync'
manage cinder cinder.cmd.manage 'db sync'
manage nova nova.cmd.manage 'api_db sync' 'cell_v2 map_cell0' 'cell_v2 create_cell' 'db sync'
wait $!

export OS_AUTH_URL=$KEYSTONE OS_USERNAME=admin OS_PASSWORD=secret OS_PROJECT_NAME=admin OS_USER_DOMAIN_ID=default OS_PROJECT_DOMAIN_ID=default OS_IDENTITY_API_VERSION=3
await curl -f $KEYSTONE
/usr/bin/python3 - <<'EOF'
import openstack
keystone = openstack.connect().identity
for kind, place in dict(image='9292', placement='8778', network='9696', compute='8774/v2.1', volumev3='8776/v3/%(project_id)s').items():
    service = keystone.create_service(name=kind, type=kind)
    for interface in ('public', 'internal'):
        keystone.create_endpoint(service_id=service.id, interface=interface, region_id='RegionOne', url='http://127.0.0.1:' + place)
# Cinder lets Nova delete an attachment only under a token with this role.
keystone.assign_project_role_to_user(keystone.find_project('admin'), keystone.find_user('admin'), keystone.create_role(name='service'))
EOF

daemon placement env OS_PLACEMENT_CONFIG_DIR="$D" placement-api --host 127.0.0.1 --port 8778
serve glance glance.cmd.api
serve neutron neutron.cmd.eventlet.server
serve cinder cinder.cmd.{api,scheduler,volume,backup}
await curl -f http://127.0.0.1:8778
serve nova nova.cmd.{api_os_compute,conductor,scheduler,compute}
has_host() { [ -n "$(mariadb -S db.sock -Ne 'select id from nova.compute_nodes')" ]; }
await has_host
await manage nova nova.cmd.manage 'cell_v2 discover_hosts --strict'
await curl -f http://127.0.0.1:8774
await curl -f http://127.0.0.1:9696
await curl -f http://127.0.0.1:9292
await curl -f http://127.0.0.1:8776
