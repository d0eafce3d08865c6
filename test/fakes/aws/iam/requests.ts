import type { Identity } from '../proxy/chronicle.ts';
import { efsTagsIn } from '../proxy/efs-wire.ts';
import { pairsIn } from '../proxy/user-stacks.ts';
import type { Call } from '../proxy/wire.ts';
import { accountId, type IamRequest } from './evaluator.ts';

type Tags = Record<string, string>;

/** What IAM would know of the cloud as it is before the call. */
export interface Lookups {
  tagsOf(call: Call, ids: string[]): Promise<Map<string, Tags>>;
  tableOfAssociation(call: Call, id: string): Promise<string | undefined>;
  stackOf(call: Call): Identity | undefined;
  filesystemOf(call: Call): Promise<{ id: string; tags: Tags } | undefined>;
}

const typesById: Tags = {
  i: 'instance',
  vol: 'volume',
  snap: 'snapshot',
  ami: 'image',
  sg: 'security-group',
  subnet: 'subnet',
  vpc: 'vpc',
  rtb: 'route-table',
  igw: 'internet-gateway',
  nat: 'natgateway',
  eipalloc: 'elastic-ip',
  eni: 'network-interface',
  vpce: 'vpc-endpoint',
  cr: 'capacity-reservation',
};

/** The types of resource that a call makes, whether it tags them or not. */
const made: Record<string, string[]> = {
  RunInstances: ['instance', 'volume', 'network-interface'],
  CreateVolume: ['volume'],
  CreateSecurityGroup: ['security-group'],
  CreateSnapshot: ['snapshot'],
  CreateImage: ['image', 'snapshot'],
  RegisterImage: ['image'],
  ImportKeyPair: ['key-pair'],
  StartSnapshot: ['snapshot'],
};

const prefixed = (prefix: string, tags: Tags) =>
  Object.fromEntries(Object.entries(tags).map(([key, value]) => [`${prefix}/${key}`, value]));
const resourceTags = (tags: Tags = {}) => ({
  ...prefixed('aws:ResourceTag', tags),
  ...prefixed('ec2:ResourceTag', tags),
});
const requestTags = (tags: Tags = {}): IamRequest['context'] =>
  Object.keys(tags).length > 0 ? { ...prefixed('aws:RequestTag', tags), 'aws:TagKeys': Object.keys(tags) } : {};
const fromList = (tags: Identity['tags'] = []): Tags => Object.fromEntries(tags.map(({ Key, Value }) => [Key, Value]));

/** All that IAM is asked for a call, after the Service Authorization Reference. */
export async function requestsOf(call: Call, lookups: Lookups): Promise<IamRequest[]> {
  const requests = await byService(call, lookups);
  return requests.map((one) => ({ ...one, context: { ...one.context, 'aws:RequestedRegion': call.region } }));
}

function byService(call: Call, lookups: Lookups): Promise<IamRequest[]> | IamRequest[] {
  const { service, region, params } = call;
  const name = params.Action ?? call.action;
  const action = `${service}:${name}`;
  // Anyone may ask who they are, and signing in is the user's own affair.
  if (service === 'sts') return [];
  if (service === 'cloudformation') return [ofStack(call, action, lookups)];
  if (service === 's3') return ofS3(call);
  if (service === 'elasticfilesystem') return ofEfs(call, lookups);
  if (service === 'iam')
    return [
      { action, resource: params.PolicySourceArn ?? `arn:aws:iam::${accountId}:role/${params.RoleName}`, context: {} },
    ];
  // A public parameter's ARN has no account, but the evaluator takes none without.
  if (action === 'ssm:GetParameter')
    return [{ action, resource: `arn:aws:ssm:${region}:${accountId}:parameter${params.Name}`, context: {} }];
  if (/^(ec2|ebs)$/.test(service) && !name.startsWith('Describe')) return ofEc2(call, name, lookups);
  return [{ action, resource: '*', context: {} }];
}

function ofStack(call: Call, action: string, lookups: Lookups): IamRequest {
  const { StackName, ChangeSetName } = call.params;
  if (action.endsWith(':DescribeEvents') && ChangeSetName && !ChangeSetName.startsWith('arn:'))
    return {
      action,
      resource: `arn:aws:cloudformation:${call.region}:${accountId}:changeSet/${ChangeSetName}/0`,
      context: {},
    };
  const stack = lookups.stackOf(call);
  const named = StackName?.startsWith('arn:')
    ? StackName
    : `arn:aws:cloudformation:${call.region}:${accountId}:stack/${StackName}/0`;
  const context = { ...requestTags(pairsIn(call, 'Tags', 'Key', 'Value')), ...resourceTags(fromList(stack?.tags)) };
  return { action, resource: StackName === undefined ? '*' : (stack?.id ?? named), context };
}

/** The permissions of the S3 calls that are not named after theirs, or take two. */
const s3Permissions: Record<string, string[]> = {
  CreateBucket: ['CreateBucket', 'TagResource'],
  DeleteObject: ['DeleteObjectVersion'],
  ListBuckets: ['ListAllMyBuckets'],
  ListObjectVersions: ['ListBucketVersions'],
  PutBucketLifecycleConfiguration: ['PutLifecycleConfiguration'],
  PutObject: ['PutObject', 'PutObjectTagging'],
};

function ofS3({ action, params: { Bucket, Key, prefix } }: Call): IamRequest[] {
  const resource = Bucket ? `arn:aws:s3:::${Bucket}${Key ? `/${Key}` : ''}` : '*';
  const context = {
    's3:ResourceAccount': accountId,
    'aws:PrincipalAccount': accountId,
    ...(prefix && { 's3:prefix': prefix }),
  };
  return (s3Permissions[action] ?? [action]).map((name) => ({ action: `s3:${name}`, resource, context }));
}

/** What EFS's API reference asks for in EC2, beside the call's own action. */
const efsNeeds: Record<string, string[]> = {
  CreateMountTarget: ['DescribeSubnets', 'DescribeNetworkInterfaces', 'CreateNetworkInterface'],
  DeleteMountTarget: ['DeleteNetworkInterface'],
  DescribeMountTargetSecurityGroups: ['DescribeNetworkInterfaceAttribute'],
};

/** A call about a mount target is judged by its file system. */
async function ofEfs(call: Call, lookups: Lookups): Promise<IamRequest[]> {
  const { id = 'new', tags } = (await lookups.filesystemOf(call)) ?? {};
  const resource = `arn:aws:elasticfilesystem:${call.region}:${accountId}:file-system/${id}`;
  const context = { ...resourceTags(tags), ...requestTags(efsTagsIn(call)) };
  const tagging = { ...context, 'elasticfilesystem:CreateAction': call.action };
  const nic = `arn:aws:ec2:${call.region}:${accountId}:network-interface/new`;
  return [
    { action: `elasticfilesystem:${call.action}`, resource, context },
    ...(call.action === 'CreateFileSystem'
      ? [{ action: 'elasticfilesystem:TagResource', resource, context: tagging }]
      : []),
    ...(efsNeeds[call.action] ?? []).map((name) => ({ action: `ec2:${name}`, resource: nic, context: {} })),
  ];
}

async function ofEc2(call: Call, name: string, lookups: Lookups): Promise<IamRequest[]> {
  const { params, region } = call;
  const action = `${call.service}:${name}`;
  const arn = (type: string, id: string) =>
    `arn:aws:ec2:${region}:${/^(image|snapshot)$/.test(type) ? '' : accountId}:${type}/${id}`;

  // A route's target is no resource of the call, and nor is a rule's source.
  const ignored = name.endsWith('Route') ? /^(?!RouteTableId)/ : /^Tag|^ClientToken|^IpPermissions/;
  const ids = Object.entries(params).flatMap(([key, value]) =>
    !ignored.test(key) && /^[a-z]+-[\da-f]{8,17}$/.test(value) && value.split('-')[0] in typesById ? value : [],
  );
  if (name === 'DisassociateRouteTable')
    ids.push((await lookups.tableOfAssociation(call, params.AssociationId)) ?? 'rtb-0');
  const tags = await lookups.tagsOf(call, ids);
  const requests = ids.map((id) => ({
    action,
    resource: arn(typesById[id.split('-')[0]], id),
    context: { ...resourceTags(tags.get(id)), ...requestTags(tagsAt(params, 'Tag.')) },
  }));

  const specified = specificationsOf(call);
  for (const type of new Set([...(made[name] ?? []), ...specified.keys()])) {
    const resource = arn(type, { 'key-pair': params.KeyName, 'placement-group': params.GroupName }[type] ?? 'new');
    const context = requestTags(specified.get(type));
    if (type === 'instance') context['ec2:InstanceType'] = params.InstanceType;
    requests.push({ action, resource, context });
    if (specified.has(type))
      requests.push({ action: 'ec2:CreateTags', resource, context: { ...context, 'ec2:CreateAction': name } });
  }
  if (params.KeyName && name !== 'ImportKeyPair')
    requests.push({ action, resource: arn('key-pair', params.KeyName), context: {} });
  const reservations = Object.entries(params).find(([key]) => key.endsWith('.CapacityReservationResourceGroupArn'));
  if (reservations) requests.push({ action, resource: reservations[1], context: {} });
  const group = name === 'DeletePlacementGroup' ? params.GroupName : params['Placement.GroupName'];
  if (group) requests.push({ action, resource: arn('placement-group', group), context: {} });
  // A role is taken to have its profile's name.
  const profile = params['IamInstanceProfile.Name'] ?? params['IamInstanceProfile.Arn']?.split('/').at(-1);
  if (profile) {
    const resource = `arn:aws:iam::${accountId}:role/${profile}`;
    requests.push({ action: 'iam:PassRole', resource, context: { 'iam:PassedToService': 'ec2.amazonaws.com' } });
  }
  if (requests.length === 0) throw new Error(`The test cloud does not know the resources of ${action}.`);
  return requests;
}

function tagsAt(params: Call['params'], prefix: string): Tags {
  const keys = Object.keys(params).filter((key) => key.startsWith(prefix) && key.endsWith('.Key'));
  return Object.fromEntries(keys.map((key) => [params[key], params[key.replace(/Key$/, 'Value')] ?? '']));
}

/** The tags that a call gives what it makes, by type. */
function specificationsOf({ action, params, rest }: Call): Map<string, Tags> {
  if (action === 'StartSnapshot') return new Map([['snapshot', fromList(JSON.parse(String(rest!.body)).Tags)]]);
  const keys = Object.keys(params).filter((key) => /^TagSpecification\.\d+\.ResourceType$/.test(key));
  return new Map(keys.map((key) => [params[key], tagsAt(params, key.replace('ResourceType', 'Tag.'))]));
}
