import { bundleSimulation } from './bundle.ts';

await import(await bundleSimulation(`run-${process.argv[3] ?? 1}`));
