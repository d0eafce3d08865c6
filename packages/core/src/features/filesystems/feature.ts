import { defineFeature } from '../../engine/feature.ts';

export const filesystems = defineFeature({
  schemas: async () => (await import('./schemas.ts')).schemas,
  hooks: async () => (await import('./hooks.ts')).hooks,
});
