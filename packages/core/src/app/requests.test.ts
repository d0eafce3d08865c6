import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseCommand } from '../engine/commands/parse.ts';
import { callOf, type CommandRequest, formatRequest, resolveCall } from '../engine/commands/request.ts';
import { splitWords } from '../engine/commands/split-words.ts';
import { commands } from './commands.ts';

const requests: Record<string, CommandRequest> = {
  'up lab gpu=0 --name two --for 1h30m': {
    command: 'up',
    template: 'lab',
    name: 'two',
    counts: { gpu: 0 },
    leaseMs: 5_400_000,
  },
  'up lab --update --no-setup': { command: 'up', template: 'lab', update: true, noSetup: true },
  'scale lab gpu=2 --force': { command: 'scale', cluster: 'lab', counts: { gpu: 2 }, force: true },
  'scale lab a=+2 b=-1 c=+0': { command: 'scale', cluster: 'lab', counts: { a: 2, b: -1, c: -0 }, relative: true },
  'power off lab/gpu[001,003] hub': {
    command: 'power',
    action: 'off',
    targets: ['lab/gpu[001,003]', 'hub'],
    force: false,
  },
  'rm lab/gpu001 --no-setup --force': { command: 'rm', targets: ['lab/gpu001'], noSetup: true, force: true },
  'rebuild lab/gpu': { command: 'rebuild', targets: ['lab/gpu'] },
  'destroy lab': { command: 'destroy', cluster: 'lab' },
  'extend lab 2h --yes': { command: 'extend', cluster: 'lab', byMs: 7_200_000, yes: true },
  'setup lab': { command: 'setup', cluster: 'lab', ansibleArgs: [] },
  'setup lab --ansible-arg -e --ansible-arg "a b"': { command: 'setup', cluster: 'lab', ansibleArgs: ['-e', 'a b'] },
  'adopt lab --name two --cloud sim --from-elasticluster': {
    command: 'adopt',
    cluster: 'lab',
    name: 'two',
    cloud: 'sim',
    fromElasticluster: true,
  },
  'sftp lab/login001': { command: 'sftp', target: 'lab/login001' },
  'cancel 4k2p7d': { command: 'cancel', operation: '4k2p7d' },
  init: { command: 'init' },
};

test('a request gives its handler the input that its command line would', () => {
  for (const [line, request] of Object.entries(requests)) {
    assert.equal(formatRequest(request), line);
    assert.deepEqual(
      { kind: 'run', ...resolveCall(commands, callOf(request)) },
      parseCommand({ program: 'muster', commands, flags: [] }, splitWords(line)),
    );
  }
});
