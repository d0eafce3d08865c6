import { randomUUID } from 'node:crypto';
import { type Backend, flavors } from '../front.ts';
import { signIn } from '../project.ts';
import { cinder } from './cinder.ts';
import { glance } from './glance.ts';
import { neutron } from './neutron.ts';
import { nova } from './nova.ts';
import { projectId, Refused, type Request, World } from './world.ts';

const login = { username: 'ada', password: '0123', project_name: 'physics' };
const credential = { id: 'c0ffee', secret: 'dummy-secret' };

const services: Record<string, (world: World, request: Request) => unknown> = {
  compute: nova,
  network: neutron,
  image: glance,
  volumev3: cinder,
  identity: () => ({ application_credential: credential }),
};

function issueToken({ knobs }: World, { password, application_credential }: any) {
  if (password?.user.password !== login.password && application_credential?.secret !== credential.secret)
    throw new Refused(401, 'The request you have made requires authentication.');
  const id = randomUUID();
  knobs.tokens.add(id);
  const catalog = Object.keys(services).map((type) => ({
    type,
    endpoints: [{ interface: 'public', region_id: 'RegionOne', url: 'http://127.0.0.1:9' }],
  }));
  const times = { issued_at: new Date(0), expires_at: new Date(knobs.tokenMs) };
  const token = { ...times, catalog, user: { id: 'u1' }, project: { id: projectId, name: login.project_name } };
  return { status: 201, headers: { 'x-subject-token': id }, body: { token } };
}

/** An empty project of a small OpenStack in memory. A new service is a function in `services`. */
export async function aStandIn() {
  const world = new World();
  for (const flavor of flavors) world.add('flavors', flavor);
  world.add('images', { name: 'Ubuntu 24.04 LTS', status: 'active' });
  world.add('networks', { name: 'public', 'router:external': true, subnets: ['theirs'], project_id: 'admin' });

  const backend: Backend = async ({ method, service, path, headers, body }) => {
    const { pathname, searchParams: query } = new URL(path, 'http://127.0.0.1:9');
    try {
      if (pathname === '/v3/auth/tokens') return issueToken(world, body.auth.identity);
      if (!world.knobs.tokens.has(headers['x-auth-token'])) throw new Refused(401, 'The token is not valid.');
      const parts = pathname.split('/').slice(2).map(decodeURIComponent);
      const answer = services[service](world, { method, parts, query, body });
      return { status: answer ? 200 : 204, body: Buffer.isBuffer(answer) ? answer : structuredClone(answer) };
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      return { status: error.status, body: { error: { message: error.message } } };
    }
  };
  return { ...(await signIn(backend, login)), world };
}
