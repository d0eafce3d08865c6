import * as z from 'zod';
import { MusterError } from '../../../base/errors.ts';
import { securityGroupOutput } from './template.ts';

const section = z.record(z.string(), z.unknown());
const deployedSchema = z.looseObject({
  Resources: z
    .looseObject({ [securityGroupOutput]: z.looseObject({ Properties: section, Metadata: section.optional() }) })
    .catchall(z.looseObject({})),
  Parameters: section.optional(),
  Outputs: section,
});
export type DeployedTemplate = z.infer<typeof deployedSchema>;

export function parseDeployed(body: string, stackName: string): DeployedTemplate {
  try {
    return deployedSchema.parse(JSON.parse(body));
  } catch {
    throw new MusterError(
      'conflict',
      `The template of the stack ${stackName} was changed outside Muster, so the stack was not updated. Start another cluster.`,
    );
  }
}
