import assert from 'node:assert/strict';
import { test } from 'node:test';
import { type KubeNode, matchNodes } from '../../../packages/core/src/schedulers/kubernetes-nodes.ts';
import { aNode } from './surroundings.ts';

const vm = '/subscriptions/s/resourcegroups/lab/providers/microsoft.compute/virtualmachines/compute003';
const ours = [aNode(1), aNode(2), aNode(3, { id: vm }), aNode(4, { id: null, privateIp: null, state: 'missing' })];

const kubeNode = (name: string, providerId = '', address = ''): KubeNode => {
  return {
    name,
    uid: name,
    providerId,
    addresses: address ? [address] : [],
    ready: true,
    cordoned: false,
    marked: false,
  };
};

for (const [why, candidate, expected] of [
  ['its providerID, whatever its name', kubeNode('compute002', 'aws:///eu-west-1a/i-1', '10.0.0.2'), 'compute001'],
  ['a providerID in other case', kubeNode('vm', `azure://${vm.replace('groups', 'Groups')}`), 'compute003'],
  ["the k3s role's providerID", kubeNode('vm', `muster:///${vm}`), 'compute003'],
  ['its address', kubeNode('ip-10-0-0-2.internal', '', '10.0.0.2'), 'compute002'],
  [
    'its address, where k3s made up the providerID',
    kubeNode('compute002', 'k3s://compute002', '10.0.0.2'),
    'compute002',
  ],
  ['its name alone', kubeNode('compute001.lab.example'), 'compute001'],
  ["another machine's providerID", kubeNode('compute001', 'aws:///eu-west-1a/i-11', '10.0.0.1'), undefined],
  ["another machine's address", kubeNode('compute001', '', '10.9.0.1'), undefined],
  ["one node's name and another's address", kubeNode('compute001', '', '10.0.0.2'), undefined],
  ['the name of a node that has no machine', kubeNode('compute004'), undefined],
] as const) {
  test(`a Node is ${expected ? '' : 'not '}ours by ${why}`, () => {
    assert.equal(matchNodes([candidate], ours).get(candidate)?.name, expected);
  });
}

test('of two Nodes with one address, the one with more to show is ours', () => {
  const [stale, live] = [kubeNode('compute009', '', '10.0.0.1'), kubeNode('compute001', '', '10.0.0.1')];
  assert.deepEqual([...matchNodes([stale, live], ours).keys()], [live]);
});
