import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CallFaults } from '../../support/faults.ts';
import { type Reply, startFaultyServer } from '../../support/faulty-server.ts';
import type { Lifetime } from '../../support/sandbox.ts';

export interface Call {
  /** The method, the service and the path without its version and ids, such as `POST compute/servers/action`. */
  action: string;
  method: string;
  service: string;
  /** With its query. */
  path: string;
  headers: Record<string, any>;
  body: any;
}

/** The real services or the stand-in. Both offer these flavors, an image `ubuntu-24.04` and an external network `public`. */
export type Backend = (call: Omit<Call, 'action'>) => Promise<Reply & { body?: any }>;

export const flavors = [
  { id: 'small', name: 'm1.small', vcpus: 1, ram: 2048, disk: 20 },
  // Nova cannot shrink a disk, so a resize goes both ways only between these two.
  { id: 'medium', name: 'm1.medium', vcpus: 2, ram: 4096, disk: 20 },
  { id: 'large', name: 'm1.large', vcpus: 4, ram: 8192, disk: 80 },
  // No host has room for it.
  { id: 'vast', name: 'm1.vast', vcpus: 1, ram: 512, disk: 10_000_000 },
];

const folder = mkdtempSync(join(tmpdir(), 'muster-test-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
export const env = {
  OS_CLIENT_CONFIG_FILE: join(folder, 'clouds.yaml'),
  OS_CLIENT_SECURE_FILE: join(folder, 'secure.yaml'),
};
Object.assign(process.env, env);
writeFileSync(env.OS_CLIENT_SECURE_FILE, 'clouds: {}');
const clouds: Record<string, object> = {};

/** Serves all of a backend's services at one address, with faults. */
export async function startFront(lifetime: Lifetime, backend: Backend) {
  const faults = new CallFaults();
  const server = await startFaultyServer<Call>({
    faults,
    read({ method, url, headers, text, bytes }) {
      const [, service, ...parts] = url.pathname.split('/');
      const action = `${method} ${[service, ...parts.filter((part) => /^[a-z_-]+$/.test(part))].join('/')}`;
      return {
        action,
        method,
        service,
        path: `/${parts.join('/')}${url.search}`,
        headers,
        body: headers['content-type'] === 'application/octet-stream' ? bytes : text ? JSON.parse(text) : undefined,
      };
    },
    async answer({ ...call }) {
      if (call.action === 'POST compute/servers' && !faults.takeRoom(call.body.server.flavorRef))
        call.body = { ...call.body, server: { ...call.body.server, flavorRef: 'vast' } };
      if (call.method === 'GET' && faults.pageSize < 1000)
        call.path += `${call.path.includes('?') ? '&' : '?'}limit=${faults.pageSize}`;
      const reply = await backend(call);
      for (const { type, endpoints } of reply.body?.token?.catalog ?? [])
        for (const it of endpoints) it.url = it.url.replace(/^http:\/\/[^/]+/, `${server.url}/${type}`);
      return reply;
    },
    refusal: ({ code, message, status }) => ({ status, body: { error: { type: code, message } } }),
  });
  lifetime.after(() => server.stop());

  /** Adds an entry to clouds.yaml, and returns a cloud that names it. */
  function cloudFor(auth: object) {
    const cloud = `entry${Object.keys(clouds).length}`;
    clouds[cloud] = { auth: { auth_url: `${server.url}/identity`, ...auth } };
    writeFileSync(env.OS_CLIENT_CONFIG_FILE, JSON.stringify({ clouds }));
    return { name: 'test', provider: 'openstack', settings: { cloud } };
  }
  return { ...server, faults, cloudFor };
}

export type Front = Awaited<ReturnType<typeof startFront>>;
