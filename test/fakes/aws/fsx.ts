import { FSx, type FileSystem, type FileSystemType } from '@aws-sdk/client-fsx';
import { credentials } from './environment.ts';
import type { Layer } from './proxy/proxy.ts';
import { errorReply, jsonReply } from './proxy/wire.ts';
import type { TestAws } from './server.ts';

/** moto's FSx tells no state, VPC, interface or mount name. `layer` adds them to the file systems that `add` makes. */
export function mendedFsx() {
  const facts = new Map<string, FileSystem>();

  const layer: Layer = async (call, next) => {
    const reply = await next(call);
    if (call.service !== 'fsx' || call.action !== 'DescribeFileSystems') return reply;
    const { FileSystems = [] } = JSON.parse(reply.body);
    if (FileSystems.length === 0) return errorReply(call, 'FileSystemNotFound', 'The file system does not exist.');
    return jsonReply({ FileSystems: FileSystems.map((it) => ({ ...it, ...facts.get(it.FileSystemId) })) });
  };

  /** Gives its id. */
  async function add(aws: TestAws, SubnetId: string, group: string, changes: FileSystem = {}): Promise<string> {
    const fsx = new FSx({ endpoint: aws.sideUrl, region: aws.region, credentials, defaultsMode: 'standard' });
    const FileSystemType: FileSystemType = changes.FileSystemType ?? 'LUSTRE';
    const made = await fsx.createFileSystem({ FileSystemType, SubnetIds: [SubnetId], StorageCapacity: 1200 });
    const { NetworkInterface: nic } = await aws.ec2.createNetworkInterface({ SubnetId, Groups: [group] });
    const id = made.FileSystem!.FileSystemId!;
    facts.set(id, {
      Lifecycle: 'AVAILABLE',
      VpcId: nic!.VpcId,
      NetworkInterfaceIds: [nic!.NetworkInterfaceId!],
      LustreConfiguration: { MountName: 'k7xq3bmv' },
      ...changes,
    });
    return id;
  }
  return { layer, add };
}
