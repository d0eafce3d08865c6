export { checkBake, checkSetup } from './ansible/check.ts';
export { unknownGroups } from './ansible/groups.ts';
export { isWindows } from './ansible/images.ts';
export { play } from './ansible/play.ts';
export { requireSafeSlurm } from './ansible/slurm-vulnerabilities.ts';
export { describeNetwork } from './plan/network.ts';
export { withoutAlready } from './plan/setup.ts';
export { concealer, withSecretValues } from './secret-vars.ts';
export { bootTimeoutOf } from './steps/await-nodes.ts';
