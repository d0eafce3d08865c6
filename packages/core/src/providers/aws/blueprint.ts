import { gunzipSync, gzipSync } from 'node:zlib';
import * as z from 'zod';
import { type Blueprint, blueprintOf, blueprintSchema } from '../../model/blueprint.ts';
import type { Cluster } from '../../model/cluster.ts';
import { MusterError } from '../../model/errors.ts';

const format = 1;

/** CloudFormation's limit on a template that is sent in the call. */
const mostTemplateBytes = 51_200;
const mostUnpackedBytes = 16 * 2 ** 20;

const templateSchema = z.object({
  Metadata: z.object({ Muster: z.object({ Format: z.coerce.number(), Blueprint: z.unknown() }) }),
});

/** A stack's template as JSON, with the blueprint in its metadata. One that would not fit must not cost the network. */
export function withBlueprint(template: object, cluster: Cluster): string {
  const packed = gzipSync(JSON.stringify(blueprintOf(cluster))).toString('base64');
  const body = JSON.stringify({ ...template, Metadata: { Muster: { Format: format, Blueprint: packed } } });
  return Buffer.byteLength(body) <= mostTemplateBytes ? body : JSON.stringify(template);
}

/** Null if the template holds none that can be read, as after someone has replaced it. */
export function blueprintIn(body: string, stackId: string): Blueprint | null {
  try {
    const { Format, Blueprint: packed } = templateSchema.parse(JSON.parse(body)).Metadata.Muster;
    if (Format > format)
      throw new MusterError('refused', `The stack ${stackId} was made by a later release. Upgrade Muster.`);
    const json = gunzipSync(Buffer.from(z.string().parse(packed), 'base64'), { maxOutputLength: mostUnpackedBytes });
    return blueprintSchema.parse(JSON.parse(json.toString()));
  } catch (error) {
    if (error instanceof MusterError) throw error;
    return null;
  }
}
