import assert from 'node:assert/strict';
import { join } from 'node:path';
import { instantSession, perform } from '../../../../packages/core/src/app/instant-session.ts';
import { openSession } from '../../../../packages/core/src/app/session.ts';
import { runOperation } from '../../../../packages/core/src/engine/runner/operation.ts';
import type { StopReason } from '../../../../packages/core/src/engine/runner/run-result.ts';
import type { Session } from '../../../../packages/core/src/engine/session.ts';
import type { Operation } from '../../../../packages/core/src/model/operation.ts';
import { onDisk } from '../../../support/on-disk.ts';
import { type Lifetime, Sandbox } from '../../../support/sandbox.ts';
import { Interference } from './interference.ts';
import type { FaultRig } from './rig.ts';

/** Someone with a store of their own and a template, `lab`, of two nodes. Commands run in this process. */
export class Owner {
  readonly sandbox: Sandbox;
  readonly calls: Interference;
  sizes: string[];
  /** Changes the template before it is written. */
  edit: (lab: any) => unknown = () => undefined;
  readonly #rig: FaultRig;
  #halt: (halt: StopReason) => void = () => undefined;

  constructor(lifetime: Lifetime, rig: FaultRig) {
    this.#rig = rig;
    this.sizes = [rig.types[0]];
    this.sandbox = new Sandbox(lifetime, undefined, rig.env);
    this.calls = new Interference({ home: this.sandbox.home, clock: rig.clock });
    rig.connect?.(this.sandbox.home);
  }

  /** Writes the config as the rig now has it, and opens it. */
  session(): Session {
    const { cloud, clock } = this.#rig;
    const { folder, home } = this.sandbox;
    const lab = {
      cloud: cloud.name,
      image: 'ubuntu-24.04',
      login: { user: 'ubuntu', key: join(folder, '.ssh', 'id_ed25519') },
      network: { cidr: '10.0.0.0/16', subnet: '10.0.0.0/20', ssh_from: ['203.0.113.0/24'] },
      pools: { compute: { count: 2, size: this.sizes, public_ip: true } },
    };
    this.#rig.trim?.(lab);
    this.edit(lab);
    const clouds = { [cloud.name]: { provider: cloud.provider, ...cloud.settings, ...this.#rig.settings?.() } };
    this.sandbox.configure(JSON.stringify({ clouds, templates: { lab } }));
    const locations = { home, namedConfig: join(folder, 'muster.yaml'), usualConfigs: [] };
    // Every scene has another store's `lab` beside its own.
    const session = { ...openSession({ actor: 'test', runnerScript: '', locations }), allowsDuplicateNames: true };
    return instantSession(session, clock, this.calls);
  }

  /** Runs a command to its end, whatever that is. */
  async attempt(line: string, launchRunner?: Session['launchRunner']): Promise<Operation> {
    const session = this.session();
    const stopRequested = new Promise<StopReason>((resolve) => (this.#halt = resolve));
    launchRunner ??= async ({ id, journal, actor, runnerInput }) => {
      await journal.append({ type: 'started', pid: process.pid, actor });
      // Without the plan's listing, so that the runner makes its own and faults can strike it.
      return runOperation(session, { id, journal, stopRequested, runnerInput: { ...runnerInput, listing: undefined } });
    };
    const [id] = await perform({ ...session, launchRunner }, line);
    assert.ok(id, `${line} found nothing to do`);
    return onDisk(session.store).operation(id)!;
  }

  async succeed(line: string): Promise<Operation> {
    const operation = await this.attempt(line);
    assert.equal(operation.state, 'succeeded', `${line}: ${operation.message}`);
    return operation;
  }

  /** Runs a command that must fall short, and say how to go on. */
  async fail(line: string): Promise<Operation> {
    const operation = await this.attempt(line);
    assert.match(operation.state, /^(failed|partial)$/, `${line}: ${operation.message}`);
    assert.match(operation.message!, new RegExp(`muster resume ${operation.id}`));
    return operation;
  }

  /** Ends the running operation as its time limit would. */
  timeOut(): void {
    this.#halt({ state: 'failed', message: 'timed out.' });
  }

  clusterId(): string {
    return onDisk(this.session().store).clusters.get('lab')!.id;
  }
}
