import { defineFeature } from '../../engine/feature.ts';

export const policies = defineFeature({ hooks: async () => (await import('./hooks.ts')).hooks });
