import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { noise } from '../../../contract/providers/disks.ts';
import { aPool, aTemplate, aWatch, ownNetwork } from '../../../contract/providers/fixtures.ts';
import { machinesIn, watchLeftovers } from '../../../contract/providers/machines.ts';
import { eventually, Sandbox } from '../../../support/sandbox.ts';
import { aWire, imagingRig, routingIn } from '../capabilities.ts';
import { env, startFront } from '../front.ts';
import type { Project } from '../project.ts';
import { briskClock } from './server.ts';

async function aStage(t: TestContext, project: Project) {
  const wire = aWire(project.backend);
  const rig = imagingRig(await startFront(t, wire.backend), wire, project, briskClock());
  return { rig, provider: await rig.open(), made: await watchLeftovers(rig), ...machinesIn(rig) };
}

export function gatewayStory(aProject: () => Promise<Project>): void {
  test("a hub's routes, address pairs and address show in Neutron, and go with its network", async (t) => {
    const project = await aProject();
    const { provider, made, prepare, launch, destroy } = await aStage(t, project);
    const gateway = { role: 'hub', port: 51_820, clientToClient: false, peerRange: '100.64.0.0/24' } as const;
    const cluster = await prepare(aTemplate([aPool('gateway', { publicIp: true })], ownNetwork({ gateway })));
    const id = await launch(cluster, 'gateway');
    const gateways = await provider.gateways!();
    await gateways.route(cluster, id, ['10.1.0.0/16', '10.2.0.0/16'], aWatch());
    const ranges = ['10.1.0.0/16', '100.64.0.0/24'];
    const routing = await gateways.route(cluster, id, ranges, aWatch());

    const [port] = await project.list(`network/ports?device_id=${id}`);
    const [address, ...others] = await project.owned('floatingips');
    const { routes, udpPorts } = await routingIn(project, id);
    assert.deepEqual(routing, { forwards: true, ranges, address: address.floating_ip_address });
    assert.deepEqual([address.port_id, others, udpPorts.gateway], [port.id, [], [51_820]]);
    assert.deepEqual(new Set(routes[0]), new Set(ranges));
    assert.deepEqual(new Set(port.allowed_address_pairs.map(({ ip_address }) => ip_address)), new Set(ranges));
    await destroy(cluster, id);
    assert.deepEqual(await made(), []);
  });
}

export function imageStories(aProject: () => Promise<Project>): void {
  test('a QCOW2 made by qemu-img is imported into Glance, reads back equal, and is removed', async (t) => {
    const project = await aProject();
    const { rig, made } = await aStage(t, project);
    const config = JSON.stringify({
      clouds: { campus: { provider: 'openstack', ...rig.cloud.settings } },
      templates: {},
    });
    const user = new Sandbox(t, config, env);
    const qemuImg = (line: string) => execFileSync('qemu-img', line.split(' '), { cwd: user.folder, encoding: 'utf8' });
    const pieces = [noise('head', 3 * 2 ** 20), Buffer.alloc(20 * 2 ** 20), noise('tail', 4096)];
    writeFileSync(join(user.folder, 'disk.raw'), Buffer.concat(pieces));
    qemuImg('convert -f raw -O qcow2 disk.raw disk.qcow2');
    await user.run('image import disk.qcow2 --cloud campus --name rocky --yes');

    const { images } = await project.send('GET image/images?name=rocky');
    assert.deepEqual(
      images.map((it) => [it.status, it.visibility, it.architecture, it.hw_firmware_type]),
      [['active', 'private', 'x86_64', 'bios']],
    );
    writeFileSync(join(user.folder, 'back.qcow2'), await project.send(`GET image/images/${images[0].id}/file`));
    assert.match(qemuImg('compare -f raw -F qcow2 disk.raw back.qcow2'), /identical/);
    await user.run('image rm rocky --cloud campus --yes');
    assert.deepEqual(await made(), []);
  });

  test("a flavor's disk is captured, and then a boot volume made from that image, and no volume is left", async (t) => {
    const project = await aProject();
    const { provider, made, prepare, launch, power, destroy } = await aStage(t, project);
    const imaging = await provider.imaging!();
    const onVolume = aPool('second', { disk: { sizeGb: 20, type: null } });
    const cluster = await prepare(aTemplate([aPool('first'), onVolume], ownNetwork({ nat: false })), 'builder');
    const bake = async (name: string, baked: string[]) => {
      const id = await launch(cluster, name);
      await power(cluster, id, 'off');
      return { id, image: await imaging.capture(cluster, id, { key: randomUUID(), name, baked }, aWatch()) };
    };
    const first = await bake('first', ['gateway']);
    cluster.resolution.pools[1].image = first.image.id;
    const second = await bake('second', []);
    assert.deepEqual([await imaging.usersOf(first.image), await imaging.usersOf(second.image)], [['builder'], []]);
    await destroy(cluster, first.id, second.id);

    const images = (await imaging.list()).toSorted((a, b) => a.name.localeCompare(b.name));
    assert.deepEqual(
      images.map(({ name, state, baked }) => [name, state, baked]),
      [
        ['first', 'ready', ['gateway']],
        ['second', 'ready', []],
      ],
    );
    await eventually(async () => assert.deepEqual(await made(), images.map(({ id }) => id).toSorted()));
    for (const image of images) await imaging.remove(image, aWatch());
    assert.deepEqual(await made(), []);
  });
}
