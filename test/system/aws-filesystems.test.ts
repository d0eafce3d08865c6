import { randomUUID } from 'node:crypto';
import { after } from 'node:test';
import { aws as definition } from '../../packages/core/src/providers/aws/definition.ts';
import { filesystemsSuite } from '../contract/providers/filesystems.ts';
import { hastyClock } from '../contract/providers/fixtures.ts';
import { heldFilesystems } from '../fakes/aws/filesystems.ts';
import { mendedFsx } from '../fakes/aws/fsx.ts';
import { startAws } from '../fakes/aws/server.ts';

const fsx = mendedFsx();
const aws = await startAws(fsx.layer);
after(() => aws.stop());
Object.assign(process.env, aws.env);
const cloud = { name: 'test', provider: 'aws', settings: { region: aws.region } };

const rig = {
  cloud,
  open: () => definition.open(cloud, { home: '', clock: hastyClock }),
  leftovers: () => aws.leftovers(),
  filesystems: () => heldFilesystems(aws),
  addForeignFilesystem: async () => (await aws.efs.createFileSystem({ CreationToken: randomUUID() })).FileSystemId!,
};

filesystemsSuite('aws', () => aws.reset().then(() => rig));
