import { createHash } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TestContext } from 'node:test';
import { commands } from '../../../packages/core/src/app/commands.ts';
import { instantSession, perform } from '../../../packages/core/src/app/instant-session.ts';
import { openSession } from '../../../packages/core/src/app/session.ts';
import { VirtualClock } from '../../../packages/core/src/base/virtual-clock.ts';
import { parseCommand } from '../../../packages/core/src/engine/commands/parse.ts';
import type { Session } from '../../../packages/core/src/engine/session.ts';
import { surveyCluster } from '../../../packages/core/src/engine/watch/survey.ts';
import { findGatewayNode } from '../../../packages/core/src/features/gateways/gateway-node.ts';
import { surveyTunnels } from '../../../packages/core/src/features/gateways/watch/tunnels.ts';
import { onDisk } from '../../support/on-disk.ts';
import { scratchFolder } from '../../support/scratch.ts';

export const keyOf = (name: string) => createHash('sha256').update(name).digest('base64');

interface Settings {
  shared?: boolean;
  /** The `fail` of each demo cloud. The hub is on north, `a` on south, and `b` on west. */
  fail?: { north?: string; south?: string; west?: string };
  /** The cloud whose machines take seconds to start. */
  slow?: string;
  more?: string;
}

/** A hub and its clients on three demo clouds, through the real commands, store and runner. */
export class Site {
  readonly session: Session;
  readonly #file: string;
  #edits = 0;

  constructor(t: TestContext, settings: Settings = {}) {
    const folder = scratchFolder('gateways');
    t.after(() => rmSync(folder, { recursive: true }));
    this.#file = join(folder, 'muster.yaml');
    this.configure(settings);
    const locations = { home: join(folder, 'home'), namedConfig: this.#file, usualConfigs: [] };
    this.session = instantSession(openSession({ actor: 'ana', runnerScript: '', locations }), new VirtualClock(1.8e12));
  }

  configure({ shared = false, fail = {}, slow, more = '' }: Settings) {
    const cloud = (name: keyof typeof fail) =>
      `${name}: {provider: demo, speed: ${name === slow ? 1 : 1000}${fail[name] ? `, fail: ${fail[name]}` : ''}}`;
    writeFileSync(
      this.#file,
      `clouds: {${cloud('north')}, ${cloud('south')}, ${cloud('west')}}
templates:
  core: {cloud: north, login: &login {user: u, key: key}, network: {gateway: {hub: true, client_to_client: ${shared}}}}
  a: {cloud: south, login: *login, image: i, network: {cidr: auto, gateway: {join: core}}, pools: {work: {count: 1, size: small}}}
  b: {cloud: west, login: *login, network: {cidr: auto, gateway: {join: core}}}
  ${more}
#${' '.repeat(this.#edits++)}`,
    );
  }

  record(name: string) {
    return onDisk(this.session.store).clusters.get(name)!;
  }

  /** The state in which a command's operation ended, and its message. */
  async run(line: string, session = this.session) {
    const [id] = await perform(session, line);
    const { state, message } =
      id === undefined ? { state: 'unchanged', message: '' } : onDisk(this.session.store).operation(id)!;
    return { id, state, message: message ?? '' };
  }

  async must(...lines: string[]) {
    for (const line of lines) {
      const { state, message } = await this.run(line);
      if (state !== 'succeeded' && state !== 'unchanged') throw new Error(`${line}: ${state}: ${message}`);
    }
  }

  async #answer(line: string, session: Session) {
    const invocation = parseCommand({ program: 'muster', commands, flags: [] }, line.split(' '));
    if (invocation.kind !== 'run') throw new Error(line);
    return (await invocation.command.load())(session, invocation.input);
  }

  async propose(line: string, session = this.session) {
    const result = await this.#answer(line, session);
    if (result.kind !== 'proposals') throw new Error(line);
    return { ...result.proposals[0]!, warnings: result.warnings };
  }

  async notes(line: string) {
    return (await this.propose(line)).plan.notes.join('\n');
  }

  async report(line: string, session = this.session) {
    const result = await this.#answer(line, session);
    if (result.kind !== 'report') throw new Error(line);
    return result.report;
  }

  async tunnels() {
    const { tunnels } = await surveyTunnels(this.session, this.record('core'));
    return Object.fromEntries(tunnels.map(({ name, state }) => [name, state]));
  }

  /** What a cluster's cloud sends to its gateway. */
  async routes(name: string) {
    const { gateways, cluster, node } = (await findGatewayNode(this.session.clouds, this.record(name)))!;
    return (await gateways.inspect(cluster, node.id)).ranges;
  }

  async view(name: string) {
    const { state, reason } = await surveyCluster(this.session, this.record(name));
    return [state, reason];
  }
}
