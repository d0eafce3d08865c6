import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stripVTControlCharacters } from 'node:util';
import { formatRequest } from '@muster/core';
import * as fc from 'fast-check';
import stringWidth from 'string-width';
import type { Answer } from '../backend/protocol.ts';
import { overflowOf } from '../view/dialog-content.ts';
import { drawScreen } from '../view/screen.tsx';
import { bindings } from './keys.ts';
import { selected } from './rows.ts';
import { initialState, type Message, type State } from './state.ts';
import { update } from './update.ts';

/** News of the cluster `lab`, in which these `gpu` nodes have changed. Null removes one. */
function fleet(nodes: Record<number, string | null>, reason: string | null = null): any {
  const pools = [{ name: 'gpu', count: 3, min: 1, max: 5, size: 'small', image: 'i' }];
  const cluster = {
    name: 'lab',
    id: 'uuid',
    state: 'ready',
    reason,
    pools,
    createdAt: 0,
    kind: 'cluster',
    createdBy: reason,
    network: {},
    rate: { hourly: { known: [{ amount: 0.5, currency: 'USD' }], unknown: ['disks'] }, billed: [], pricesAsOf: 0 },
  };
  const events = Object.entries(nodes).map(([number, state]) => {
    const name = `gpu${number.padStart(3, '0')}`;
    const node = {
      name,
      pool: 'gpu',
      number: Number(number),
      state,
      reason,
      id: reason,
      size: reason,
      type: null,
      zone: null,
      outdated: [],
      privateIp: `10.0.0.${number}`,
      publicIp: null,
      createdAt: 0,
    };
    const problem = (state === 'failed' || state === 'missing') && { kind: state, reason: reason ?? 'None.' };
    return { clusterId: 'uuid', pool: 'gpu', key: name, node: state && { ...node, ...(problem && { problem }) } };
  });
  const clouds = [
    { key: 'sim', name: 'sim', provider: 'demo', place: 'here', asOf: 0, faults: [], clusters: [cluster] },
  ];
  return {
    type: 'fleet',
    event: { clouds, nodes: events, faults: [] },
    configFile: 'muster.yaml',
    templates: [{ name: 'lab', cloud: 'sim', pools: '3 gpu' }],
  };
}

function dashboard(given: Partial<State> = {}) {
  let state = {
    ...initialState({
      size: { columns: 80, rows: 24 },
      now: 0,
      readonly: false,
      demo: false,
      look: { colour: true, unicode: true },
    }),
    ...given,
  };
  const effects: any[] = [];
  /** A text is a key, and a number is time that passes. */
  const send = (...inputs: (string | number | Message)[]) => {
    for (const input of inputs) {
      const message: Message =
        typeof input === 'string' ? { type: 'key', key: input } : typeof input === 'number' ? { type: 'tick' } : input;
      state = update(state, message, state.now + (typeof input === 'number' ? input : 0), overflowOf);
      effects.push(...state.effects);
    }
    return state;
  };
  send(fleet({ 1: 'running', 2: 'running', 3: 'stopped' }));
  const commands = () => effects.filter(({ type }) => type === 'run').map(({ command }) => command);
  return {
    send,
    effects,
    commands,
    lines: () => commands().map((command) => (typeof command === 'string' ? command : formatRequest(command))),
    confirmed: () => effects.filter(({ type }) => type === 'confirm').length,
    plan: (name: string | null = null) =>
      send({ type: 'answer', ticket: state.lastTicket, answer: { kind: 'plan', lines: [], name } }),
  };
}

test('the selection follows its node through a new order, and is dropped if the node goes', () => {
  const { send, lines } = dashboard();
  send('o', 'G', fleet({ 2: 'failed' }), 'p', 'esc');
  assert.deepEqual(lines(), ['power off lab/gpu002']);
  assert.equal(selected(send(fleet({ 2: null }))), undefined);
  send('p');
  assert.equal(lines().length, 1);
  assert.equal(selected(send('j'))?.kind, 'node');
});

test('an action takes the marks, or else what the filter leaves of the selection', () => {
  const { send, lines } = dashboard();
  send('G', ' ', 'k', 'k', ' ', 'j', 'r', 'esc', 'esc');
  send('/', 's', 't', 'o', 'p', 'enter', 'h', 'u');
  assert.deepEqual(lines(), ['power reboot lab/gpu[001,003]', 'power on lab/gpu003']);
});

test('in a pool of two markets, the filter `spot` leaves only its spot nodes', () => {
  const { send, lines } = dashboard();
  const news = fleet({ 1: 'running', 2: 'running' });
  Object.assign(news.event.clouds[0].clusters[0].pools[0], { spot: true, spotFallback: true });
  for (const [index, market] of ['on-demand', 'spot'].entries()) news.event.nodes[index].node.market = market;
  send(news, 'G', '/', 's', 'p', 'o', 't', 'enter', 'h', 'r');
  assert.deepEqual(lines(), ['power reboot lab/gpu002']);
});

test('steps gather into one plan, within the bounds', () => {
  const { send, lines, plan } = dashboard();
  send('j', '+', 300, '+', 300, '+', 300);
  assert.deepEqual(lines(), []);
  send(1000);
  plan();
  send('-', '-', '-', 'enter');
  assert.deepEqual(lines(), ['scale lab gpu=+2', 'scale lab gpu=-1']);
});

test('only a y after its plan is shown confirms, and a destroy takes only its name', () => {
  const { send, plan, confirmed } = dashboard();
  send('p', 'y');
  plan();
  send('enter', { type: 'text', text: 'y', pasted: true }, { type: 'text', text: 'yes', pasted: false }, 'n', 'ctrl-d');
  plan('lab');
  send('y', 'enter', 'backspace', 'l', 'a', 'enter');
  assert.equal(confirmed(), 0);
  send('b', 'enter');
  assert.equal(confirmed(), 1);
});

test('the plan of a command that was backed out of is never shown', () => {
  const { send } = dashboard();
  const { lastTicket } = send('p', 'esc');
  assert.equal(
    send('u', { type: 'answer', ticket: lastTicket, answer: { kind: 'plan', lines: [], name: null } }).overlay?.kind,
    'waiting',
  );
});

const anyKey = fc.constantFrom(...bindings.flatMap(({ keys }) => keys), ' ', 'y', 'tab', '漢');

test('read-only, no keys but a typed command ask the core for anything that changes', () => {
  const harmless = fc.property(
    fc.array(
      anyKey.filter((key) => key !== ':'),
      { maxLength: 30 },
    ),
    (keys) => {
      const { send, lines } = dashboard({ readonly: true });
      send(...keys, 1000);
      assert.deepEqual(
        lines().filter((line) => !/^(doctor|console|syslog) /.test(line)),
        [],
      );
    },
  );
  fc.assert(harmless, { seed: 1 });
});

test('whatever is pressed, at any size and with any text, every line is exactly as wide as the terminal', async () => {
  const size = fc.record({ columns: fc.integer({ min: 1, max: 260 }), rows: fc.integer({ min: 1, max: 72 }) });
  const text = fc.constantFrom(
    '漢字のとても長い理由'.repeat(9),
    'e\u0301 👩‍🔬',
    '\x1b]0;title\x07\x1b[2J\x9b1m\r\n\u202e',
  );
  // React keeps each root that it has rendered until the next microtask, and slows as they pile up.
  const fits = fc.asyncProperty(
    size,
    text,
    fc.boolean(),
    fc.array(anyKey, { maxLength: 12 }),
    async (size, reason, fancy, keys) => {
      const { send } = dashboard({ size, look: { colour: fancy, unicode: fancy } });
      const lines = drawScreen(send(fleet({ 1: 'failed', 2: 'missing' }, reason), ...keys));
      assert.deepEqual(
        lines.map((line) => stringWidth(line)),
        Array(size.rows).fill(size.columns),
      );
      const bare = lines.join('').replace(new RegExp(`${'\x1b'}\\[[\\d;]*m`, 'g'), '');
      assert.doesNotMatch(bare, fancy ? /[\p{Cc}\p{Bidi_Control}]/u : /[^ -~]/);
    },
  );
  await fc.assert(fits, { seed: 1, numRuns: 300 });
});

function screenOf(state: State): string {
  return stripVTControlCharacters(drawScreen(state).join('\n'));
}

test('steps are dropped by turning to something else, and do not take a - that is typed there', () => {
  const { send, lines } = dashboard();
  assert.equal(send('j', '+', '/', 'a', '-').filter, 'a-');
  send('esc', 'g', 'j', '+', 'm', 1000);
  assert.deepEqual(lines(), []);
});

test('the selection outlasts the filter that found it in a fold, and a visit to the operations from the map', () => {
  const { send } = dashboard();
  assert.match(screenOf(send('j', 'h', '/', '0', '0', 'down', 'down', 'enter', 'esc')), /› +gpu002/);
  assert.match(screenOf(send('h', 'h', 'v', 'l', 'l', 'm', 'esc')), /Map[^]*lab\/gpu003/);
  assert.match(screenOf(send('m', 'm', 'v')), /› +gpu003/);
});

test('keys send values, and what is typed for a name or a count stays in its field', () => {
  const { send, commands } = dashboard();
  const enter = (text: string): Message => ({ type: 'text', text: `${text}\r`, pasted: false });
  assert.match(screenOf(send('n', 'enter', enter(' gpu=5'))), /up lab --name "lab-2 gpu=5" \.\.\./);
  send('esc', 'ctrl-d', 'esc', 'j', 's', enter('4'), 'esc', 's', enter('-1'), 'esc', 'G', 'b', 'esc', 'E', 'esc');
  assert.match(screenOf(send('s', enter('9'.repeat(16)))), /is not a count/);
  assert.deepEqual(commands(), [
    { command: 'up', template: 'lab', name: 'lab-2 gpu=5' },
    { command: 'destroy', cluster: 'lab' },
    { command: 'scale', cluster: 'lab', counts: { gpu: 4 }, relative: false },
    { command: 'scale', cluster: 'lab', counts: { gpu: -1 }, relative: true },
    { command: 'rebuild', targets: ['lab/gpu003'] },
    { command: 'ssh', target: 'lab/gpu003' },
  ]);
});

test('a wide table in an answer moves sideways instead of wrapping', () => {
  const { send } = dashboard();
  const text = ['first', 'b', 'c', 'd', 'last']
    .map((cell) => cell.padEnd(25))
    .join('')
    .trim();
  const answer = { kind: 'text', lines: [[{ text, tone: 'plain' }]] } satisfies Answer;
  const screen = screenOf(send({ type: 'answer', ticket: send(':', 'l', 's', 'enter').lastTicket, answer }));
  assert.match(screen, /first.*….*\n.*h l sideways/);
  assert.match(screenOf(send('l', 'l', 'l')), /last │/);
  assert.match(screenOf(send('h', 'h')), /first/);
});

test('long names keep their ends, many clouds are counted, and a long name can be seen as it is typed', () => {
  const { send, plan } = dashboard();
  const workerEvent = fleet({ 1: 'running' });
  const [cloud] = workerEvent.event.clouds;
  workerEvent.event.nodes[0].node.name = `${'long-'.repeat(6)}gpu001`;
  for (const key of 'abcdefgh') workerEvent.event.clouds.push({ ...cloud, key, name: `research-${key}`, clusters: [] });
  assert.match(screenOf(send(workerEvent)), /● research-c +● \+5 [^]*long…gpu001 /);
  const name = 'n'.repeat(30);
  send('ctrl-d');
  plan(name);
  assert.match(screenOf(send({ type: 'text', text: name, pasted: true })), new RegExp(`│ ${name} `));
});

test('a volume has a row under its node, on which no key acts on that node', () => {
  const { send, lines } = dashboard();
  const workerEvent = fleet({ 3: 'running' });
  const volumes = [{ name: 'data', sizeGb: 50, type: 'ssd', state: 'attached', device: '/dev/vdb', paths: [] }];
  Object.assign(workerEvent.event.nodes[0].node, { volumes, outdated: ['image'] });
  const state = send(workerEvent, { type: 'resize', size: { columns: 44, rows: 14 } }, 'G');
  assert.match(
    stripVTControlCharacters(drawScreen(state).join('\n')),
    /gpu003 +● running ≠.*\n.*› +data +attached +50 GB/,
  );
  for (const { keys, danger } of bindings.filter(({ keys }) => !['n', 'V'].includes(keys[0]))) {
    if (danger === 'none' && keys[0] !== 'space') continue;
    const { overlay, steps, marks } = send(keys[0]);
    assert.deepEqual([overlay, steps, marks.size, lines()], [null, null, 0, []], keys[0]);
  }
  send('V', { type: 'text', text: 'size 60\r', pasted: false }, 'esc', 'h', 'p');
  assert.deepEqual(lines(), ['volume set lab/data --size 60', 'power off lab/gpu003']);
});

test("a file system has a row under its cluster, with a volume's keys, and a filter finds it", () => {
  const { send, lines } = dashboard();
  const workerEvent = fleet({ 3: 'running' });
  const data = {
    name: 'data',
    state: 'connected',
    mount: '/data',
    pools: null,
    type: 'efs',
    sizeGb: 7,
    source: 'fs-1',
  };
  workerEvent.event.clouds[0].clusters[0].filesystems = [data];
  assert.match(screenOf(send(workerEvent, 'g', 'j', 'j')), /› +data +connected +7 GB +efs +\/data/);
  send('ctrl-d', 'V', { type: 'text', text: 'size 60\r', pasted: false }, 'esc');
  assert.deepEqual(lines(), ['volume set lab/data --size 60']);
  const found = screenOf(send('/', { type: 'text', text: 'data\r', pasted: false }));
  assert.deepEqual([/data +connected/.test(found), found.includes('gpu003')], [true, false]);
});

test('a lease counts down by the minute until its last, and t extends it', () => {
  const workerEvent = fleet({ 1: 'running' });
  workerEvent.event.clouds[0].clusters[0].lease = { takenAt: 0, endsAt: 200_000, ending: 'off', owner: 'ada' };
  const start = initialState({
    size: { columns: 80, rows: 24 },
    now: 0,
    readonly: false,
    demo: false,
    look: { colour: false, unicode: true },
  });
  const state = update(start, workerEvent, 0, overflowOf);
  const countdownAt = (now: number) => /off in \w+|lease ended/.exec(drawScreen({ ...state, now }).join())?.[0];
  assert.deepEqual([0, 59_000, 60_000, 119_000, 139_000, 141_000, 199_000, 200_000].map(countdownAt), [
    ...['3m', '3m', '2m', '2m', '1m', '59s', '1s'].map((left) => `off in ${left}`),
    'lease ended',
  ]);
  const { send, effects } = dashboard();
  send(workerEvent, 't', '2', 'h', 'enter');
  assert.match(JSON.stringify(effects), /"extend lab 2h"/);
});

test('a rate is shown whole or not at all, and the details have its date', () => {
  const screen = (columns: number, ...keys: string[]) => {
    const { send } = dashboard({ size: { columns, rows: 24 } });
    return stripVTControlCharacters(drawScreen(send(fleet({ 1: 'running' }), ...keys)).join('\n'));
  };
  assert.match(screen(100), /nodes running {2}~0\.50 USD\/h \+ unknown [^]*lab .*~0\.50 USD\/h \+ unknown/);
  assert.doesNotMatch(screen(72), /lab .*USD/);
  assert.match(screen(100, 'd'), /365 USD\/month \+ unknown[^]*no price for +disks[^]*prices of +1970-01-01/);
});

test('editing keys that a slow link bunches with text still edit', () => {
  const { send, lines } = dashboard();
  send(':', 'x', { type: 'text', text: '\u0015opz\u007fs', pasted: false }, 'enter');
  assert.deepEqual(lines(), ['ops']);
});

test('a wrong name confirms nothing, and says which to type', () => {
  const { send, plan, confirmed } = dashboard();
  send(':', 'x', 'enter');
  plan('lab');
  assert.match(send('l', 'b', 'a', 'enter').notice!.text, /Type lab to confirm/);
  assert.equal(confirmed(), 0);
});
