import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { page, Refused, type Request, type World } from './world.ts';

export function addPort(world: World, fields: any): any {
  world.get('networks', fields.network_id);
  const address = world.nextAddress('10.0');
  const blank = { device_id: '', device_owner: '', allowed_address_pairs: [] };
  return world.add('ports', { ...blank, address, fixed_ips: [{ ip_address: address }], ...fields });
}

export function dropPorts(world: World, isDoomed: (port: any) => boolean): void {
  for (const address of world.all('floatingips'))
    if (address.port_id && isDoomed(world.get('ports', address.port_id))) address.port_id = null;
  world.drop('ports', isDoomed);
}

function make(world: World, kind: string, fields: any): any {
  if (kind === 'ports') return addPort(world, fields);
  const defaults = {
    networks: { subnets: [] },
    routers: { tags: [], routes: [] },
    'security-groups': { tags: [], security_group_rules: [] },
    floatingips: { port_id: null, floating_ip_address: world.nextAddress('198.18') },
  };
  const thing = world.add(kind, { ...defaults[kind], ...fields });
  if (kind === 'subnets') world.get('networks', fields.network_id).subnets.push(thing.id);
  return thing;
}

function remove(world: World, kind: string, id: string): undefined {
  const uses = (port: any) => [port.network_id, port.device_id, ...(port.security_groups ?? [])].includes(id);
  if (world.all('ports').some(uses)) throw new Refused(409, `${id} is in use.`);
  if (kind === 'ports') dropPorts(world, (port) => port.id === id);
  world.drop('subnets', ({ network_id }) => network_id === id);
  world.drop(kind, (it) => it.id === id);
}

function changeRoutes(world: World, router: any, verb: string, routes: any[]): object {
  if (world.knobs.lackedExtension === 'extraroute-atomic') throw new Refused(404, `There is no ${verb}.`);
  const others = router.routes.filter((held) => !routes.some((route) => isDeepStrictEqual(route, held)));
  router.routes = verb === 'add_extraroutes' ? [...others, ...routes] : others;
  return { router };
}

export function neutron(world: World, { method, parts: [kind, id, verb], query, body }: Request): unknown {
  const key = kind.replaceAll('-', '_');
  if (kind === 'quotas') return { quota: { floatingip: { limit: 50, used: world.all('floatingips').length } } };
  if (kind === 'extensions' && id === world.knobs.lackedExtension) throw new Refused(404, `There is no ${id}.`);
  if (kind === 'extensions') return { extension: { alias: id } };
  if (kind === 'security-group-rules' && method === 'DELETE') {
    for (const group of world.all('security-groups'))
      group.security_group_rules = group.security_group_rules.filter((rule) => rule.id !== id);
    return undefined;
  }
  if (kind === 'security-group-rules') {
    for (const rule of body[key])
      world.get('security-groups', rule.security_group_id).security_group_rules.push({ id: randomUUID(), ...rule });
    return body;
  }
  if (method === 'POST') return { [key.slice(0, -1)]: make(world, kind, body[key.slice(0, -1)]) };
  if (id === undefined) {
    const filters = [...query].filter(([name]) => name !== 'limit' && name !== 'marker');
    return page(
      key,
      world.all(kind).filter((it) => filters.every(([name, value]) => it[name] === value)),
      query,
    );
  }
  const thing = world.get(kind, id);
  if (method === 'DELETE') return remove(world, kind, id);
  const network_id = body.subnet_id && world.get('subnets', body.subnet_id).network_id;
  if (verb === 'add_router_interface')
    return addPort(world, { network_id, device_id: id, device_owner: 'network:router_interface' });
  if (verb?.endsWith('_extraroutes')) return changeRoutes(world, thing, verb, body.router.routes);
  if (verb === 'remove_router_interface' && thing.routes.length > 0) throw new Refused(409, 'A route needs it.');
  if (body.port?.allowed_address_pairs?.length > 10) throw new Refused(400, 'The number of pairs exceeds 10.');
  const portId = body.floatingip?.port_id;
  if (portId && world.all(kind).some((it) => it !== thing && it.port_id === portId))
    throw new Refused(409, 'The port has a floating address already.');
  if (verb === 'remove_router_interface')
    return dropPorts(
      world,
      (port) => port.device_id === id && (port.id === body.port_id || port.network_id === network_id),
    );
  return Object.assign(thing, verb === 'tags' ? body : body[key.slice(0, -1)]);
}
