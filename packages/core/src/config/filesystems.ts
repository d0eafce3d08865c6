import { isIPv4, isIPv6 } from 'node:net';
import { posix } from 'node:path';
import { suggest } from '../base/suggest.ts';
import { flag, gigabytes, listOf, matching, scalar, text } from '../cloud/config/values.ts';
import { type Filesystem, isMountedIn } from '../model/filesystem.ts';
import { takesSetup } from '../model/link.ts';
import { names } from '../model/names.ts';
import { servesHome } from '../model/shared-data.ts';
import { type Pool, type Template, userOf } from '../model/template.ts';
import { declarationOf } from '../model/volume.ts';
import type { Section } from './section.ts';
import { mountPoint } from './volumes.ts';

const mostFilesystems = 16;

// Each of these values is written into /etc/fstab and given to `mount`, so none may hold a space, a quote or a backslash.

const nfsExport = scalar(
  'an NFS export',
  'Write the server, a colon and a path of letters, digits and . _ - + @, such as 10.0.0.5:/export.',
  (value) => {
    // A URL would be read as an export of a server named nfs.
    const [, server = '', path = ''] = /^([^/]{1,253}):(\/(?!\/)[\w./+@-]{0,1023})$/.exec(value) ?? [];
    const isHost = /^[\d.]+$/.test(server) ? isIPv4(server) : /^\w([\w.-]*\w)?$/.test(server);
    if (!isHost && !isIPv6(/^\[([\da-f:.]+)\]$/i.exec(server)?.[1] ?? '')) return undefined;
    return { server, path: posix.normalize(path).replace(/(?<=.)\/$/, '') };
  },
);

const lustreId = matching(/^\w[\w-]{0,127}$/, "a file system's id", 'Write it like fs-0123456789abcdef0.');

const mountOptions = scalar(
  'an option of mount',
  'Write it like noatime or rsize=1048576, with no spaces or quotes.',
  (value) => {
    const options = value.split(',');
    return options.every((option) => /^\w[\w.-]{0,63}(=[\w.:/@+-]{1,255})?$/.test(option)) ? options : undefined;
  },
);

/** With these, `mount` does something else than mount a server's files. */
const otherOperations = /^(r?bind|move|remount|loop|helper|uhelper)(=|$)/;

export function readFilesystems(template: Section): Filesystem[] | undefined {
  const filesystems = template.section('filesystems').named(names, readFilesystem);
  if (filesystems.length > mostFilesystems)
    template.report(['filesystems'], `A cluster has at most ${mostFilesystems} file systems. Remove some.`);
  return filesystems.length > 0 ? filesystems : undefined;
}

function readFilesystem(name: string, section: Section): Filesystem | undefined {
  const mount = section.required('mount', mountPoint, '/data');
  const origin = readOrigin(section);
  const pools = section.optional('pools', listOf(text));
  if (pools?.length === 0) section.report(['pools'], 'This list is empty. Name some pools, or remove the key for all.');
  const readOnly = section.optional('read_only', flag) ?? false;
  const options = section.optional('options', listOf(mountOptions))?.flat() ?? [];
  for (const option of options) {
    if (otherOperations.test(option))
      section.report(['options'], `${option} is not an option of a shared file system. Remove it.`);
    if (option === 'ro' || option === 'rw')
      section.report(['options'], `Write \`read_only: ${option === 'ro'}\` in place of the option ${option}.`);
  }
  section.close();
  if (mount === undefined || !origin) return undefined;
  return { name, mount, pools: pools ? [...new Set(pools)] : null, readOnly, options, origin };
}

function readOrigin(section: Section): Filesystem['origin'] | undefined {
  const server = section.optional('nfs', nfsExport);
  const id = section.optional('lustre', lustreId);
  const sizeGb = section.optional('size', gigabytes) ?? null;
  const type = section.optional('type', text) ?? null;
  // Left empty, either key would otherwise have Muster make and bill a new file system.
  const [given, second] = ['nfs', 'lustre'].filter((key) => section.keys().includes(key));
  if (given === undefined) return { kind: 'managed', sizeGb, type };
  if (second !== undefined) section.report([second], 'A file system takes `nfs` or `lustre`, not both. Remove one.');
  else if (!section.has(given)) section.report([given], 'This is empty. Give it a value, or remove the key.');
  for (const key of ['size', 'type'].filter((one) => section.has(one)))
    section.report([key], `Only a file system that Muster makes has a ${key}. Remove this, or \`${given}\`.`);
  if (server) return { kind: 'nfs', ...server };
  return id === undefined ? undefined : { kind: 'lustre', id };
}

/** Compares the file systems with each other and with the rest of their template. */
export function checkFilesystems(template: Template, section: Section, simulated: boolean): void {
  const { filesystems = [], pools } = template;
  if (filesystems.length > 0 && !simulated && !section.has('login'))
    section.report(
      ['login'],
      'Muster mounts file systems over SSH, so it needs a login. Add `login: {user: ubuntu, key: ~/.ssh/id_ed25519}`.',
    );
  // A pool with errors is missing from the template, and has been reported.
  const known = [...new Set([...section.section('pools').keys(), ...pools.map(({ name }) => name)])];
  for (const [index, filesystem] of filesystems.entries()) {
    const report = (keys: string[], message: string): void =>
      section.report(['filesystems', filesystem.name, ...keys], message);
    const earlier = filesystems.slice(0, index);
    for (const pool of filesystem.pools ?? []) {
      if (!known.includes(pool)) report(['pools'], `There is no pool named ${pool}. ${suggest(pool, known)}`);
      else if (!takesSetup(template, pool)) report(['pools'], `Muster mounts nothing on the ${pool}. Leave it out.`);
    }
    if (declarationOf(filesystem.name, { template }))
      report([], "This is also the name of a node's volume. Choose another.");
    const [clash] = pools
      .filter(({ name }) => isMountedIn(filesystem, name) && takesSetup(template, name))
      .flatMap((pool) => homeClash(filesystem, pool, template) ?? pathClash(filesystem, pool, earlier) ?? []);
    if (clash !== undefined) report(['mount'], clash);
  }
}

function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

function homeClash({ mount }: Filesystem, pool: Pool, template: Template): string | undefined {
  const user = userOf(template, pool.name);
  const isShared =
    template.setup?.playbook === undefined &&
    flag.safeParse(JSON.stringify(pool.vars.home_shared)?.replaceAll('"', '')).data !== false &&
    template.pools.some(({ name }) => servesHome(template, name));
  if (isShared && isWithin(mount, '/home'))
    return 'The built-in roles share /home from one node, so no file system can be mounted at or below it. Choose another path, such as /data.';
  const homes = user === 'root' ? ['/root'] : [`/home/${user}`, `/var/home/${user}`];
  return homes.some((home) => isWithin(`${home}/.ssh`, mount))
    ? `A file system at ${mount} would hide the login user's keys, and lock Muster out. Choose another path, such as /data.`
    : undefined;
}

function pathClash({ mount }: Filesystem, pool: Pool, earlier: readonly Filesystem[]): string | undefined {
  const others = [
    ...(pool.volumes ?? []).map((one) => ({ what: `the volume ${one.name}`, path: one.mount })),
    ...earlier.flatMap((one) =>
      isMountedIn(one, pool.name) ? { what: `the file system ${one.name}`, path: one.mount } : [],
    ),
  ];
  const other = others.find(({ path }) => path !== null && (isWithin(path, mount) || isWithin(mount, path)));
  if (!other) return undefined;
  return other.path === mount
    ? `The pool ${pool.name} has ${other.what} at ${mount} too. Give each its own path.`
    : `The pool ${pool.name} has ${other.what} at ${other.path}, and one mount cannot lie inside another. Choose another path.`;
}
