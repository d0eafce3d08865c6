import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import type { Cluster } from '../../../packages/core/src/model/cluster.ts';
import { networkTemplate } from '../../../packages/core/src/providers/aws/network/template.ts';
import { writeNotices } from '../../../scripts/notices.ts';
import { accountId, Evaluator, publishedPolicies } from '../../fakes/aws/iam/evaluator.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { aTemplate } from '../providers/fixtures.ts';

const policies = publishedPolicies();
const main = new Evaluator({ main: policies['iam-policy.json'] });
const arnOf = (resource: string) => `arn:aws:ec2:eu-west-1:${accountId}:${resource}`;

test('each policy fits in a managed policy', () => {
  for (const [name, policy] of Object.entries(policies)) assert.ok(JSON.stringify(policy).length <= 6144, name);
});

test('the policies name each call in the source, also on a path that no test takes', async () => {
  const source = new URL('../../../packages/core/src/providers/aws/', import.meta.url);
  const code = readdirSync(source, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => readFileSync(new URL(file, source), 'utf8'))
    .join('\n');
  const sent = [...code.matchAll(/\{([^{}]*)\} from '@aws-sdk\/client-([\w-]+)'/g)].flatMap(([, names, service]) =>
    [...names.matchAll(/\b(\w+)Command\b|\bpaginate(\w+)/g)].map(
      (match) => `${service.replace('-', '').replace(/^efs$/, 'elasticfilesystem')}:${match[1] ?? match[2]}`,
    ),
  );
  assert.ok(['ec2:RunInstances', 'ec2:DescribeInstances', 'ssm:GetParameter'].every((action) => sent.includes(action)));
  const direct = Object.values(policies)
    .flatMap(({ Statement }) => Statement)
    .flatMap((statement) => (JSON.stringify(statement).includes('aws:CalledVia') ? [] : statement.Action));
  // Signing in needs no permission of ours, and S3's permissions are not named after its calls.
  assert.deepEqual(
    sent.filter((action) => !/^(sts|s3):/.test(action) && !direct.includes(action)),
    [],
  );
  // The stand-in for prices is a server of its own.
  for (const action of ['pricing:GetProducts', 'ec2:DescribeSpotPriceHistory'])
    assert.ok(await main.allows({ action, resource: '*', context: {} }), action);
});

test("the policy changes and deletes only what is Muster's or GuardDuty's", async () => {
  const allows = (action: string, resource: string, tag: string, value = 'true') =>
    main.allows({ action: `ec2:${action}`, resource: arnOf(resource), context: { [`aws:ResourceTag/${tag}`]: value } });
  for (const action of ['StartInstances', 'StopInstances', 'RebootInstances', 'TerminateInstances'])
    assert.deepEqual(
      [await allows(action, 'instance/i-1', 'muster:cluster'), await allows(action, 'instance/i-1', 'team')],
      [true, false],
    );
  assert.equal(await allows('TerminateInstances', 'instance/i-1', 'muster:stack'), false);
  assert.equal(await allows('DeleteVpcEndpoints', 'vpc-endpoint/vpce-1', 'GuardDutyManaged'), true);
  assert.equal(await allows('DeleteVpcEndpoints', 'vpc-endpoint/vpce-1', 'GuardDutyManaged', 'false'), false);
  assert.equal(await allows('CreateVpc', 'vpc/new', 'muster:cluster'), false);
});

/**
 * What each type's schema lists for its create, read and delete handlers, and for update where Muster changes one. Left
 * out are the changes that only other properties lead to: VPN gateways, encryption controls and an address's instance or transfer.
 */
const handlerCalls: Record<string, string> = {
  VPC: 'CreateVpc CreateTags ModifyVpcAttribute DeleteVpc DescribeVpcs DescribeVpcAttribute DescribeNetworkAcls DescribeSecurityGroups DescribeVpcEncryptionControls',
  InternetGateway: 'CreateInternetGateway CreateTags DeleteInternetGateway DescribeInternetGateways',
  VPCGatewayAttachment: 'AttachInternetGateway DetachInternetGateway DescribeInternetGateways DescribeVpnGateways',
  EIP: 'AllocateAddress CreateTags ReleaseAddress DisassociateAddress DescribeAddresses',
  NatGateway: 'CreateNatGateway CreateTags DeleteNatGateway DescribeNatGateways',
  RouteTable: 'CreateRouteTable CreateTags DeleteRouteTable DescribeRouteTables',
  Route: 'CreateRoute DeleteRoute DescribeRouteTables DescribeNetworkInterfaces',
  Subnet: 'CreateSubnet CreateTags ModifySubnetAttribute DeleteSubnet DescribeSubnets DescribeNetworkAcls',
  SubnetRouteTableAssociation:
    'AssociateRouteTable ReplaceRouteTableAssociation DisassociateRouteTable DescribeSubnets DescribeRouteTables',
  SecurityGroup:
    'CreateSecurityGroup CreateTags DeleteTags DeleteSecurityGroup DescribeSecurityGroups DescribeInstances ' +
    'AuthorizeSecurityGroupIngress AuthorizeSecurityGroupEgress RevokeSecurityGroupIngress RevokeSecurityGroupEgress ' +
    'UpdateSecurityGroupRuleDescriptionsIngress UpdateSecurityGroupRuleDescriptionsEgress',
  SecurityGroupIngress:
    'AuthorizeSecurityGroupIngress RevokeSecurityGroupIngress DescribeSecurityGroups DescribeSecurityGroupRules',
  SecurityGroupEgress: 'AuthorizeSecurityGroupEgress RevokeSecurityGroupEgress DescribeSecurityGroupRules',
};

test("the policy allows what CloudFormation calls for each resource of a network's template", async () => {
  const subnets = ['public', 'private'].map((side) => ({ name: side, side, cidr: '', zone: '' }));
  const details = { network: { kind: 'own', cidr: '', subnets }, pools: [], fabric: true };
  const cluster = { id: '', name: 'lab', cloud: { settings: {} }, template: aTemplate(), resolution: { details } };
  const { Resources } = networkTemplate(cluster as unknown as Cluster);
  const types = new Set(Object.values(Resources).map(({ Type }) => Type.replace('AWS::EC2::', '')));
  assert.deepEqual(types, new Set(Object.keys(handlerCalls)));
  const context = { 'aws:CalledVia': ['cloudformation.amazonaws.com'] };
  const denied = [];
  for (const name of new Set(Object.values(handlerCalls).join(' ').split(' ')))
    if (!(await main.allows({ action: `ec2:${name}`, resource: '*', context }))) denied.push(name);
  assert.deepEqual(denied, []);
});

test("the build refuses to bundle a package under the evaluator's licence", (t) => {
  const folder = scratchFolder();
  t.after(() => rmSync(folder, { recursive: true }));
  const copy = join(folder, 'node_modules', 'evaluator');
  mkdirSync(copy, { recursive: true });
  const manifest = new URL('../../node_modules/@cloud-copilot/iam-simulate/package.json', import.meta.url);
  writeFileSync(join(copy, 'package.json'), readFileSync(manifest));
  assert.throws(() => writeNotices([join(copy, 'index.js')], join(folder, 'NOTICES.txt')), /iam-simulate.*AGPL/);
});
