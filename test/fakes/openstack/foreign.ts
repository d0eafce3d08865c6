import type { aStandIn } from './stand-in/server.ts';

type StandIn = Awaited<ReturnType<typeof aStandIn>>;

export function aNetwork({ world }: StandIn, name: string, fields = {}): string {
  return world.add('networks', { name, subnets: ['theirs'], ...fields }).id;
}

/** A running server as ElastiCluster left it: no metadata, Nova's own port, and maybe an address attached afterwards. */
export async function aForeignServer({ world, send }: StandIn, name: string, network: string, isFloating = false) {
  const request = { name, flavorRef: 'small', networks: [{ uuid: network }] };
  const { id } = (await send('POST compute/servers', { server: request })).server;
  await send(`GET compute/servers/${id}`);
  const port_id = world.all('ports').find(({ device_id }) => device_id === id).id;
  const floating = isFloating ? (await send('POST network/floatingips', { floatingip: { port_id } })).floatingip : null;
  return { id, floating, server: world.get('servers', id) };
}
