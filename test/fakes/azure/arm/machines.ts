import { randomUUID } from 'node:crypto';
import { imageOf } from './images.ts';
import { types, type Kind } from './kind.ts';
import { fit, unfit } from './machine-fittings.ts';
import { checkMachine } from './machine-rules.ts';
import { checkCores } from './quotas.ts';
import { checkReservation, isCovered } from './reservations.ts';
import { sizeNamed, zonesIn } from './sizes.ts';
import { refusalOf, refuse } from './wire.ts';
import type { Resource, World } from './world.ts';

/** Takes room for a machine, if there is any. Those that wait together are served by name, so that a test is steady. */
function allocate(world: World, machine: Resource, size: string): boolean {
  if (isCovered(world, machine)) return true;
  const { name, location, zones = zonesIn(location), properties } = machine;
  const { capacity, stock } = world.faults;
  if (!stock.take(size, zones, properties.priority === 'Spot' ? 'spot' : 'on-demand')) return false;
  const key = capacity.has(size) ? size : '*';
  const room = capacity.get(key);
  if (room === undefined) return true;
  const isAhead = (it: Resource) => it.name < name && world.notes(it.id).isWaiting;
  if (room <= world.list('', types.machine).filter(isAhead).length) return false;
  capacity.set(key, room - 1);
  return true;
}

function admitNew(world: World, machine: Resource): void {
  const { properties } = machine;
  const image = imageOf(world, properties.storageProfile?.imageReference);
  checkMachine(world, machine, image);
  const size = sizeNamed(properties.hardwareProfile.vmSize)!;
  checkReservation(world, machine);
  const { restrictedSizes, restrictedZones } = world.faults.subscription;
  if (restrictedSizes.includes(size.name) || restrictedZones[size.name]?.includes(machine.zones?.[0]))
    refuse(409, 'SkuNotAvailable', `${size.name} is not available to this subscription in '${machine.location}'.`);
  checkCores(world, machine, size);
  const failures = world.faults.provisioningFailures;
  const isWaiting = world.faults.shortageShows !== 'at once';
  if (!isWaiting && !allocate(world, machine, size.name))
    refuse(409, 'SkuNotAvailable', `Capacity Restrictions: ${size.name} is not available in '${machine.location}'.`);
  const pendingFailure = failures.get(machine.name.toLowerCase()) ?? failures.get('*');
  Object.assign(world.notes(machine.id), {
    size,
    pendingFailure,
    isWaiting,
    power: isWaiting ? undefined : 'starting',
  });
  Object.assign(properties, { vmId: randomUUID(), timeCreated: new Date().toISOString() });
  const osDisk = { createOption: 'FromImage', deleteOption: 'Detach', diskSizeGB: image.os === 'Windows' ? 127 : 30 };
  properties.storageProfile.osDisk = { ...osDisk, ...properties.storageProfile.osDisk, osType: image.os };
  if (size.name.endsWith('_v6')) properties.storageProfile.diskControllerType = 'NVMe';
  if (world.faults.isTrustedByDefault && size.hasTrustedLaunch)
    properties.securityProfile ??= { securityType: 'TrustedLaunch' };
}

function admitAgain(world: World, { id, properties }: Resource, { properties: old }: Resource): void {
  const fixed = ({ osProfile }: any) => JSON.stringify([osProfile?.adminUsername, osProfile?.linuxConfiguration?.ssh]);
  const { customData } = properties.osProfile ?? {};
  if (fixed(properties) !== fixed(old) || (customData && customData !== world.notes(id).secrets.customData))
    refuse(409, 'PropertyChangeNotAllowed', "Changing property 'osProfile' is not allowed.");
  const { vmId, timeCreated, storageProfile } = old;
  Object.assign(properties, { vmId, timeCreated, storageProfile });
  properties.networkProfile.networkInterfaces ??= old.networkProfile.networkInterfaces;
}

export const machines: Kind = {
  type: types.machine,
  actions: 'VirtualMachines',
  names: /^[a-z\d]([\w.-]{0,62}\w)?$/i,
  admit(world, machine, old) {
    if (old) admitAgain(world, machine, old);
    else {
      const refusal = refusalOf(() => admitNew(world, machine));
      // Even a refused machine keeps its interfaces reserved for a while.
      if (refusal)
        for (const { id } of machine.properties.networkProfile?.networkInterfaces ?? [])
          world.notes(id).reservedFor = 2;
      if (refusal) throw refusal;
    }
    const { adminPassword, customData, ...shown } = machine.properties.osProfile;
    world.notes(machine.id).secrets ??= { adminPassword, customData, userData: machine.properties.userData };
    machine.properties.osProfile = shown;
    delete machine.properties.userData;
  },
  provision(world, machine) {
    const notes = world.notes(machine.id);
    const { pendingFailure, power, isWaiting, size } = notes;
    Object.assign(notes, { pendingFailure: undefined, power: undefined, isWaiting: false });
    fit(world, machine);
    const { placement } = world.faults;
    if (placement) refuse(409, placement.failure.code, placement.failure.message);
    if (isWaiting && !allocate(world, machine, size.name)) {
      if (world.faults.shortageShows === 'only in the operation')
        Object.assign(notes, { power: 'deallocated', hidesCause: true });
      const isNarrow = machine.properties.proximityPlacementGroup !== undefined;
      const code = isNarrow ? 'OverconstrainedAllocationRequest' : `${machine.zones ? 'Zonal' : ''}AllocationFailed`;
      refuse(409, code, `Allocation failed. There is not enough capacity for ${size.name}.`);
    }
    notes.power = !power || power === 'starting' ? 'running' : power;
    if (pendingFailure) refuse(409, pendingFailure.code, pendingFailure.message);
  },
  /** The machine shows its new size at once, and keeps showing it if the operation fails. */
  patch(world, machine, { properties: { hardwareProfile, storageProfile, networkProfile, ...rest } }) {
    if (Object.keys(rest).length > 0) refuse(501, 'NotInTheStandIn', 'The stand-in does not patch that of a machine.');
    if (!hardwareProfile)
      return () => {
        Object.assign(machine.properties.storageProfile.osDisk, storageProfile?.osDisk);
        Object.assign(machine.properties.networkProfile, networkProfile);
      };
    const [notes, size] = [world.notes(machine.id), sizeNamed(hardwareProfile.vmSize)];
    const isTrusted = machine.properties.securityProfile?.securityType === 'TrustedLaunch';
    if (size?.architecture !== notes.size.architecture || (isTrusted && !size!.hasTrustedLaunch))
      refuse(400, 'InvalidParameter', `The VM cannot be resized to ${hardwareProfile.vmSize}.`);
    checkCores(world, machine, size!);
    machine.properties.hardwareProfile = hardwareProfile;
    return () => (notes.size = size);
  },
  release: unfit,
};
