import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { openstack } from '../../../packages/core/src/providers/openstack/definition.ts';
import { hastyClock } from '../../contract/providers/fixtures.ts';
import type { Rig } from '../../contract/providers/suite.ts';
import type { Backend, Front } from './front.ts';

export interface Login {
  username: string;
  password: string;
  project_name: string;
}

/** A project as its user sees it, past the front and without the provider. */
export async function signIn(backend: Backend, login: Login) {
  const domain = { id: 'default' };
  const identity = {
    methods: ['password'],
    password: { user: { name: login.username, password: login.password, domain } },
  };
  const auth = { identity, scope: { project: { name: login.project_name, domain } } };
  const signed = await backend({
    method: 'POST',
    service: 'identity',
    path: '/v3/auth/tokens',
    headers: {},
    body: { auth },
  });
  const { project, user } = signed.body.token;
  const headers = { 'x-auth-token': signed.headers!['x-subject-token'] };
  const roots = { identity: '/v3', compute: '/v2.1', network: '/v2.0', image: '/v2', volumev3: `/v3/${project.id}` };

  /** `line` is like `GET compute/servers`. */
  async function send(line: string, body?: unknown): Promise<any> {
    const [, method, service, path] = /^(\w+) (\w+)(.*)$/.exec(line)!;
    const version = service === 'compute' && { 'openstack-api-version': 'compute 2.72' };
    const reply = await backend({
      method,
      service,
      path: roots[service] + path,
      headers: { ...headers, ...version },
      body,
    });
    assert.ok(reply.status < 300, `${line}: ${reply.status} ${JSON.stringify(reply.body)}`);
    return reply.body;
  }
  const list = async (path: string): Promise<any[]> =>
    Object.entries<any>(await send(`GET ${path}`)).find(([key]) => !key.endsWith('_links'))![1];
  const owned = (kind: string) => list(`network/${kind}?project_id=${project.id}`);

  /** Key pairs are the user's, and outlive clusters. */
  async function leftovers(): Promise<string[]> {
    const lists = await Promise.all([
      ...['networks', 'subnets', 'routers', 'ports', 'floatingips', 'security-groups'].map(owned),
      ...['compute/servers/detail', 'compute/os-server-groups', 'volumev3/volumes', 'volumev3/backups'].map(list),
    ]);
    return lists
      .flat()
      .flatMap(({ id, name, status }) => (name === 'default' || status === 'DELETED' ? [] : id))
      .toSorted((a, b) => a.localeCompare(b));
  }
  return { id: project.id, userId: user.id, backend, login, send, list, owned, leftovers };
}

export type Project = Awaited<ReturnType<typeof signIn>>;

/** For the provider suite. The project must be empty. */
export function providerRig({ faults, cloudFor }: Front, project: Project, clock = hastyClock): Rig {
  faults.clear();
  const cloud = cloudFor(project.login);
  return {
    cloud,
    open: (chosen = clock) => openstack.open(cloud, { home: '', clock: chosen }),
    leftovers: project.leftovers,
    unknownId: randomUUID(),
    lacking: { size: 'm9.none', image: 'plan-9' },
    capCapacity: (machines) => faults.capCapacity(machines),
    loseLaunchReplies: () => faults.lose('POST compute/servers'),
    failNetwork: (message) => faults.refuse('POST network/routers', { code: 'BadRequest', message }),
    failListings: () => faults.refuse('*', { code: 'InternalServerError', status: 500 }),
    heal: () => faults.clear(),
  };
}
