import * as z from 'zod';
import { keysOnConsole } from '../../cloud/console-keys.ts';
import { hasStatus } from '../../cloud/http/errors.ts';
import { serverPath } from './servers.ts';
import type { OpenStackSession } from './session.ts';

const outputSchema = z.object({ output: z.string().nullable() });

export async function hostKeys(session: OpenStackSession, id: string): Promise<string[]> {
  const [path, body] = [`${serverPath(id)}/action`, { 'os-getConsoleOutput': {} }];
  try {
    const { output } = await session.json(
      { service: 'compute', method: 'POST', path, body, repeatable: true },
      outputSchema,
    );
    return keysOnConsole(output ?? '');
  } catch (error) {
    // It has no console log, has none yet, or is on a hypervisor that keeps none.
    if (hasStatus(error, 404, 409, 501)) return [];
    throw error;
  }
}
