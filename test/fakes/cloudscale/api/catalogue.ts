import * as z from 'zod';
import { filtered, ok, type Routes } from './wire.ts';

const zones = [{ slug: 'rma1' }, { slug: 'lpg1' }];
export const zoneSchema = z.enum(['rma1', 'lpg1']).default('rma1');

function aFlavor(slug: string, more = {}) {
  const [memory_gb, vcpu_count] = slug.split('-').slice(1).map(Number);
  return {
    slug,
    name: slug.replace(/^./, (first) => first.toUpperCase()),
    vcpu_count,
    memory_gb,
    gpu: null,
    zones,
    ...more,
  };
}

export const flavors = [
  aFlavor('gpu1-16-8-1-200', { gpu: { name: 'L40S', count: 1, vram_per_gpu_gb: 48 }, zones: [zones[1]] }),
  ...['plus-8-4', 'plus-32-8', 'flex-4-1', 'flex-4-2', 'flex-8-2', 'flex-8-4', 'flex-32-8'].map((slug) =>
    aFlavor(slug),
  ),
];

export const images = [
  ['ubuntu-24.04', 'Ubuntu', 'ubuntu'],
  ['debian-13', 'Debian', 'debian'],
  ['rockylinux-9', 'Rocky Linux', 'rocky'],
].map(([slug, operating_system, default_username]) => ({
  slug,
  name: slug,
  operating_system,
  default_username,
  zones,
}));

export const catalogueRoutes: Routes = {
  'GET regions': () => ok(zones.map((zone) => ({ slug: zone.slug.slice(0, -1), zones: [zone] }))),
  'GET flavors': () => ok(flavors),
  'GET images': () => ok(images),
  'GET custom-images': ({ customImages }, call) => ok(filtered(customImages, call)),
};
