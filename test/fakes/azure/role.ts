import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../support/sandbox.ts';
import type { Call } from './arm/wire.ts';

function actionOf({ method, path }: Call): string {
  const [namespace, ...parts] = (path.split('/providers/')[1] ?? 'Microsoft.Resources/resourceGroups/g').split('/');
  const verb = method === 'POST' ? 'action' : method === 'DELETE' ? 'delete' : 'write';
  return [namespace, ...parts.filter((_, index) => index % 2 === 0), verb].join('/');
}

/** The changes in these calls, and the other actions given, that docs/azure-role.json does not allow. */
export function beyondRole(calls: Call[], others: string[] = []): string[] {
  const role = JSON.parse(readFileSync(join(root, 'docs/azure-role.json'), 'utf8'));
  const allowed = new Set(role.Actions.map((action: string) => action.replace('/subscriptions', '').toLowerCase()));
  const called = calls
    .filter(({ method, path }) => method !== 'GET' && path.startsWith('/subscriptions'))
    .map(actionOf);
  return [...new Set([...called, ...others])].filter((action) => !allowed.has(action.toLowerCase()));
}
