import { builtInDefaults } from '../../../config/built-in.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { SharedMount } from '../../../model/filesystem.ts';
import type { Node } from '../../../model/node.ts';
import { gatewayOf, type Pool, type Settings } from '../../../model/template.ts';
import { nodeFilesystemsOf } from '../ansible/filesystems.ts';
import { type Firewall, firewallOf, hasFirewall } from '../ansible/firewall.ts';
import { bakedInto, describeNodes, describePools, volumesOf } from '../ansible/inventory.ts';
import { hostNameOf, nodeListOf } from '../ansible/node-list.ts';
import { usesPmix } from '../ansible/pmix.ts';
import { controllerOf, groupsOf, homeServerOf, listServerOf } from '../ansible/servers.ts';
import { usersWithoutSudo } from '../ansible/slurm-vulnerabilities.ts';
import { noticeCheckOf } from '../ansible/spot-notice.ts';
import { isTrue } from '../ansible/vars.ts';
import { roleFile, type ScriptTask } from './script.ts';
import { configureSoftware, softwareGroups } from './software-tasks.ts';

/** What the controller gives a worker. */
export interface SlurmSettings {
  /** In base64. */
  key: string;
  conf: string;
}

/** The tasks of ansible/site.yml for a worker, and for a server that hears of workers, with the roles' settings. */
export class Tasks {
  readonly controller: Node | undefined;
  readonly #cluster: Cluster;
  readonly #nodes: readonly Node[];
  readonly #mounts: readonly SharedMount[];
  readonly #nodeList: string;
  readonly #firewall: Firewall;
  readonly #homeServer: Node | undefined;
  readonly #listServer: Node | undefined;

  constructor(cluster: Cluster, nodes: readonly Node[], mounts: readonly SharedMount[] = []) {
    this.#mounts = mounts;
    this.#cluster = cluster;
    this.#nodes = nodes;
    this.#nodeList = nodeListOf(cluster, nodes);
    this.#firewall = firewallOf(cluster, nodes);
    this.controller = controllerOf(cluster.template, nodes);
    this.#homeServer = homeServerOf(cluster.template, nodes);
    this.#listServer = listServerOf(cluster.template, nodes);
  }

  /** The node whose /home this one mounts. */
  homeServerFor(node: Node): Node | undefined {
    return isTrue(this.#vars(node, 'home_shared').home_shared) ? this.#homeServer : undefined;
  }

  /** For a node that is set up already: who has come and gone. */
  update(node: Node): ScriptTask[] {
    const addresses = this.#nodes.flatMap(({ name, privateIp }) => (name === node.name ? [] : (privateIp ?? [])));
    const exporting = { name: 'Export /home', scripts: ['home/export.sh'], settings: { addresses } };
    return [this.#listNodes(), ...(this.homeServerFor(node)?.name === node.name ? [exporting] : [])];
  }

  readSettings(): ScriptTask {
    const settings = { cluster_id: this.#cluster.id };
    return { name: "Read the controller's settings", scripts: ['slurm/read-settings.sh'], settings };
  }

  declare(controller: Node, measured: Record<string, string>): ScriptTask {
    const vars = this.#vars(controller, 'slurm_default_partition', 'slurm_memory_percent', 'slurm_wait_seconds');
    const cluster = {
      nodes: describeNodes(this.#cluster, this.#nodes),
      pools: describePools(this.#cluster, this.#nodes),
      measured,
      default_partition: vars.slurm_default_partition,
      memory_percent: vars.slurm_memory_percent,
    };
    return {
      name: 'Declare the workers, and run the controller',
      scripts: ['slurm/declare.sh'],
      settings: { ...vars, cluster: JSON.stringify(cluster), program: roleFile('slurm/declare.py') },
    };
  }

  settle(): ScriptTask {
    const running = this.#nodes.flatMap(({ name, state }) => (state === 'running' ? name : []));
    return { name: "Settle the controller's list of nodes", scripts: ['slurm/settle.sh'], settings: { running } };
  }

  /** What a worker can do before its servers are ready. It is pending while packages are being installed. */
  prepare(node: Node, waiting: { wait_seconds: number; is_first_try: boolean }): ScriptTask[] {
    const volumes = volumesOf(node, this.#poolOf(node))
      .flatMap(({ mount, ...volume }) => (mount === null ? [] : { ...volume, mount }))
      .toSorted((a, b) => (a.mount < b.mount ? -1 : 1));
    const groups = groupsOf(this.#cluster.template, node.pool);
    const install = (label: string, settings: Settings): ScriptTask => ({
      name: `Install ${label}`,
      scripts: ['slurm/order-units.sh', 'packages/install.sh'],
      settings: {
        ...this.#vars(node, 'time_sync', 'time_zone', 'scratch_models'),
        ...this.#vars(node, 'packages_from_epel', 'packages_epel_release', 'packages_builder_repo'),
        ...this.#vars(node, 'gpu_driver_branch', 'gpu_kernel_modules', 'containers_deb_url', 'containers_deb_sha256'),
        ...waiting,
        with_pmix: usesPmix(this.#cluster.template),
        recipes: [...softwareGroups.filter((group) => groups.includes(group)), 'filesystems', 'scratch'].map((role) =>
          roleFile(`${role}/packages.sh`),
        ),
        find_gpus: roleFile('gpu/find-gpus.sh'),
        is_baking: false,
        node_groups: groups,
        baked: bakedInto(node, this.#cluster),
        serves_home: this.homeServerFor(node) ? 'no' : '',
        ...settings,
      },
    });
    const { types } = nodeFilesystemsOf(this.#cluster.template, this.#mounts, node);
    const seconds = JSON.stringify(Number(this.#vars(node, 'volumes_wait_seconds').volumes_wait_seconds));
    return [
      ...this.#setFirewall(node),
      ...(volumes.some(({ filesystem }) => filesystem === 'xfs')
        ? [install('the tools for XFS', { packages_for: [], packages_wanted: ['xfsprogs'] })]
        : []),
      ...volumes.map(({ name, mount, filesystem, read_only: isReadOnly, paths }) => ({
        name: 'Mount the volumes',
        scripts: ['volumes/mount-volume.sh'],
        args: [name, mount, filesystem ?? '', isReadOnly ? 'ro' : 'rw', seconds, ...paths],
      })),
      install('the packages', {
        packages_for: ['time', 'home', 'slurm', 'scratch', ...softwareGroups, ...types],
        packages_wanted: [],
      }),
    ];
  }

  /** None if every user may become root anyway. */
  checkSlurm(): ScriptTask[] {
    const users = usersWithoutSudo(this.#cluster.template.pools).join(', ');
    const name = 'Refuse a Slurm that lets any user become root';
    return users === '' ? [] : [{ name, scripts: ['slurm/root-holes.sh'], settings: { users } }];
  }

  /** All that slurmd needs. Its outputs are the worker's `hardware` and `memory`. Without `slurm`, Slurm is left as it is. */
  configure(node: Node, slurm: SlurmSettings | null): ScriptTask[] {
    const { template } = this.#cluster;
    const home = this.homeServerFor(node);
    const joined = gatewayOf(template) ? this.#vars(node, 'firewall_joined_ranges').firewall_joined_ranges : [];
    const ranges = template.network.kind === 'own' ? [template.network.cidr, joined ?? []] : [];
    const mounting = {
      name: 'Mount /home, if the login user can still get in',
      scripts: ['home/allow-nfs-homes.sh', 'home/local-home.sh', 'home/mount-home.sh', 'home/mount-at-boot.sh'],
      settings: { ...this.#vars(node, 'home_mount_options'), home_server: home?.name },
    };
    const ofSlurm = ({ key, conf }: SlurmSettings): ScriptTask[] => [
      { name: 'Install the munge key', scripts: ['slurm/install-key.sh'], settings: { key } },
      {
        name: 'Configure Slurm',
        scripts: ['slurm/run-munge.sh', 'slurm/configure.sh', 'slurm/measure.sh'],
        settings: {
          ...this.#vars(node, 'slurm_cgroups', 'slurm_proctracktype', 'slurm_taskplugin'),
          ...this.#vars(node, 'slurm_memory_percent', 'slurm_gpu_devices'),
          slurm_conf: conf,
          is_controller: false,
        },
      },
    ];
    return [
      this.#listNodes(),
      { name: 'Set the host name', scripts: ['hostname/set-name.sh'], settings: { host_name: hostNameOf(node.name) } },
      { name: 'Open firewalld', scripts: ['firewall/trust-ranges.sh'], settings: { ranges } },
      { name: 'Set the time', scripts: ['time/set-time.sh'], settings: this.#vars(node, 'time_sync', 'time_zone') },
      ...configureSoftware(node, this.#poolOf(node), groupsOf(template, node.pool)),
      ...this.#mountOthers(node),
      ...(home?.state === 'running' ? [mounting] : []),
      {
        name: 'Add the users',
        scripts: ['users/add-users.sh'],
        settings: { ...this.#vars(node, 'users_accounts'), has_homes: !home },
      },
      ...(slurm ? ofSlurm(slurm) : []),
    ];
  }

  /** With `takesJobs`, it ends once the controller would give the worker a job. */
  start(node: Node, takesJobs: boolean): ScriptTask[] {
    const following = {
      name: 'Follow the list of nodes',
      scripts: ['hosts/size-neighbours.sh', 'hosts/share-nodes.sh'],
      settings: {
        server_address: this.#listServer?.privateIp,
        server_runs: this.#listServer?.state === 'running',
        program: '',
      },
    };
    const watching = {
      name: 'Watch for a spot notice',
      scripts: ['spot/watch.sh'],
      settings: {
        ...this.#vars(node, 'spot_metadata_url'),
        notice_check: noticeCheckOf(this.#cluster, node),
        program: roleFile('spot/watch-notice.py'),
        node_name: node.name,
      },
    };
    if (!takesJobs) return [following, watching];
    return [
      { name: 'Run the worker', scripts: ['slurm/start-worker.sh'] },
      following,
      watching,
      {
        name: 'Wait until the worker is up in Slurm',
        scripts: ['slurm/admit.sh'],
        settings: { ...this.#vars(node, 'slurm_wait_seconds'), names: node.name },
      },
    ];
  }

  #mountOthers(node: Node): ScriptTask[] {
    const { entries, open_paths } = nodeFilesystemsOf(this.#cluster.template, this.#mounts, node);
    return [
      {
        name: 'Mount the file systems',
        scripts: ['filesystems/unmount.sh', 'filesystems/mount.sh'],
        settings: { ...this.#vars(node, 'filesystems_wait_seconds'), entries, open_paths, kept_paths: [] },
      },
      {
        name: 'Mount the local disks on /scratch',
        scripts: ['scratch/set-up.sh'],
        settings: { ...this.#vars(node, 'scratch_models'), program: roleFile('scratch/muster-scratch.sh') },
      },
    ];
  }

  #listNodes(): ScriptTask {
    const settings = { node_list: this.#nodeList, program: roleFile('hosts/muster-nodes.sh') };
    return { name: 'List the nodes in /etc/hosts', scripts: ['hosts/list-nodes.sh'], settings };
  }

  #setFirewall(node: Node): ScriptTask[] {
    const pool = this.#poolOf(node);
    const { pools, ssh_from: sshFrom, subnets, nodes } = this.#firewall;
    if (!pool || !pools.includes(pool.name)) return [];
    if (!hasFirewall(pool)) return [{ name: 'Take the firewall down', scripts: ['firewall/remove-firewall.sh'] }];
    const vars = this.#vars(node, 'firewall_trusted_ranges', 'firewall_open_ports');
    const settings = {
      CLUSTER: this.#cluster.name,
      PUBLIC_IP: node.publicIp,
      SSH_FROM: sshFrom,
      NODES: nodes,
      TRUSTED: [subnets, vars.firewall_trusted_ranges ?? []],
      OPEN_PORTS: vars.firewall_open_ports,
    };
    return [{ name: 'Let in only the cluster and ssh_from', scripts: ['firewall/set-firewall.sh'], settings }];
  }

  #poolOf({ pool }: Node): Pool | undefined {
    return this.#cluster.template.pools.find(({ name }) => name === pool);
  }

  #vars(node: Node, ...names: string[]): Partial<Settings> {
    const vars = { ...builtInDefaults(), ...this.#poolOf(node)?.vars };
    return Object.fromEntries(names.map((name) => [name, vars[name]]));
  }
}
