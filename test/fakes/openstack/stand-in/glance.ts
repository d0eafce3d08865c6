import { createHash } from 'node:crypto';
import { page, projectId, Refused, type Request, type World } from './world.ts';

const files = new WeakMap<object, Buffer>();

export function addImage(world: World, fields: object): any {
  const empty = { status: 'queued', size: null, checksum: null, os_hash_algo: null, os_hash_value: null };
  return world.add('images', { ...fields, ...empty, owner: projectId, created_at: new Date().toISOString() });
}

export function fillImage({ knobs: { hash } }: World, image: any, file: Buffer): undefined {
  if (image.status !== 'queued') throw new Refused(409, `It is ${image.status}.`);
  const digest = (algorithm: string) => createHash(algorithm).update(file).digest('hex');
  const hashes = { checksum: digest('md5'), os_hash_algo: hash, os_hash_value: hash && digest(hash) };
  files.set(Object.assign(image, hashes, { status: 'active', size: file.length }), file);
}

function patch(image: any, changes: any[]): object {
  for (const { op, path, value } of changes) {
    if (op !== 'add' && !(path.slice(1) in image)) throw new Refused(409, `Property ${path} does not exist.`);
    if (op === 'remove') delete image[path.slice(1)];
    else image[path.slice(1)] = value;
  }
  return image;
}

export function glance(world: World, { method, parts: [kind, id, part], query, body }: Request): unknown {
  if (kind === 'schemas') return { properties: { disk_format: { enum: [null, 'raw', 'qcow2'] } } };
  if (method === 'POST') return addImage(world, body);
  if (id === undefined) {
    const fits = (image: any) => ['status', 'owner'].every((key) => !query.has(key) || image[key] === query.get(key));
    return page('images', world.all('images').filter(fits), query);
  }
  const image = world.get('images', id);
  if (part === 'file') return method === 'PUT' ? fillImage(world, image, body) : files.get(image);
  if (method === 'DELETE') return world.drop('images', (it) => it === image);
  return method === 'PATCH' ? patch(image, body) : image;
}
