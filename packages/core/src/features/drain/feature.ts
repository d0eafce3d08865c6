import { defineFeature } from '../../engine/feature.ts';

export const drain = defineFeature({ hooks: async () => (await import('./hooks.ts')).hooks });
