import { serveDashboard } from '../packages/tui/src/index.ts';

await serveDashboard();
