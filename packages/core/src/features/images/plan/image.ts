import { printable, shortId } from '../../../base/wording.ts';
import { isFree } from '../../../engine/clouds.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Boot, Image, NewImage } from '../../../model/image.ts';
import type { Change, Draft, Step } from '../../../model/plan.ts';
import type { DiskSource } from '../schemas.ts';

/** An image that is to be made. `cluster` lends the operation its name, lock and cloud. */
export interface ImageJob {
  cluster: Cluster;
  image: NewImage;
  /** What an earlier attempt from this store left under the name. */
  leftover: Image | undefined;
}

type Work = Pick<Draft, 'stages' | 'changes' | 'notes' | 'allowanceMs'>;

const scope = { pools: [], nodes: [] };

/** An upload is allowed the time that it takes at a megabyte a second. */
const bytesPerMs = 1000;
/** QEMU without KVM is that slow. */
const installMs = 6 * 3_600_000;

export function planMaking({ cluster, image, leftover }: ImageJob, work: Work): Draft {
  const clearing: Step[][] = leftover ? [[{ kind: 'removeImage', image: leftover, leftover: true }]] : [];
  const cleared: Change[] = leftover
    ? [{ effect: 'remove', subject: leftover.name, text: 'delete what an earlier attempt left' }]
    : [];
  return withResumeNote({
    ...work,
    cluster,
    image,
    stages: [...clearing, ...work.stages],
    changes: [...cleared, ...work.changes],
    notes: [...work.notes, ...(isFree(cluster.cloud) ? [] : ['The cloud may charge for keeping the image.'])],
    result: `${image.name} is ready on ${cluster.cloud.name}, for any pool that says \`image: ${image.name}\`.`,
    scope,
    recordless: true,
  });
}

export function withResumeNote<T extends Draft>(plan: T): T {
  if (!plan.image) return plan;
  const resumeNote =
    plan.cluster.builds === undefined
      ? 'If the cloud supports partial uploads, data that was sent is not sent again.'
      : 'Unless the image is finished, this starts over on a new builder.';
  return { ...plan, resumeNote };
}

export interface Importing {
  source: DiskSource;
  bytes: number;
  boot: Boot;
  notes: string[];
}

export function planImport(making: ImageJob, { source, bytes, boot, notes }: Importing): Draft {
  const from =
    source.kind === 'disk' ? `import ${source.file}` : `install ${source.iso} under QEMU here, and import the disk`;
  const { image } = making;
  const what = `${Math.ceil(bytes / 2 ** 30)} GB, ${boot.architecture}, ${boot.firmware}`;
  return planMaking(making, {
    stages: [[{ kind: 'importImage', image, source, boot }]],
    changes: [{ effect: 'add', subject: image.name, text: printable(`${from} (${what})`) }],
    notes: [...notes, 'The disk is imported as it is, with any keys and secrets in it.'],
    allowanceMs: Math.round(bytes / bytesPerMs) + (source.kind === 'kickstart' ? installMs : 0),
  });
}

export function planRemoval(cluster: Cluster, images: readonly Image[], name: string): Draft {
  return {
    cluster,
    stages: images.map((image) => [{ kind: 'removeImage', image, leftover: false }]),
    changes: images.map(({ id, state }) => ({
      effect: 'remove',
      subject: name,
      text: `delete the ${state === 'ready' ? '' : `${state} `}image ${shortId(id)}, with its snapshots`,
    })),
    notes: images.length > 0 ? ['This cannot be undone.'] : [],
    result: `${cluster.cloud.name} has no image named ${name}${images.length > 0 ? ' any more' : ' that Muster made'}.`,
    scope,
    recordless: true,
  };
}
