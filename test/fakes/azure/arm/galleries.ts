import { referenced, types, type Kind } from './kind.ts';
import { refuse, same } from './wire.ts';
import { parentIdOf, type Resource, type World } from './world.ts';

const featureOf = (definition: Resource | undefined, name: string): string =>
  definition?.properties.features?.find((it: any) => same(it.name, name))?.value ?? '';

function guard(world: World, { id, name }: Resource): void {
  const [part] = world.list(id);
  if (part) refuse(409, 'CannotDeleteResource', `${name} cannot be deleted before ${part.id}.`);
}

export const galleries: Kind = {
  type: types.gallery,
  actions: 'Galleries',
  lists: ['ListByResourceGroup', 'List'],
  names: /^[a-z\d]([\w.]{0,78}[a-z\d])?$/i,
  guard,
};

export const definitions: Kind = {
  type: types.definition,
  actions: 'GalleryImages',
  isLocated: true,
  admit(_, { properties }) {
    if (properties.architecture === 'Arm64' && properties.hyperVGeneration === 'V1')
      refuse(400, 'InvalidParameter', 'An Arm64 image must be of generation V2.');
  },
  guard,
};

function demand(holds: unknown, message: string): void {
  if (!holds) refuse(409, 'Conflict', message);
}

function checkCapture(world: World, { id, plan, properties }: Resource, definition: Resource): void {
  const { isGeneralized, size } = world.notes(id);
  const { architecture = 'x64', purchasePlan } = definition.properties;
  demand(isGeneralized, 'The source VM is not generalized.');
  demand(size.architecture === architecture, 'The source has another architecture.');
  demand(plan?.name === purchasePlan?.name, "The source's plan is not the definition's.");
  const isTrusted = properties.securityProfile?.securityType === 'TrustedLaunch';
  demand(isTrusted === (featureOf(definition, 'SecurityType') === 'TrustedLaunch'), 'The security types differ.');
  const hasNvme = featureOf(definition, 'DiskControllerTypes').includes('NVMe');
  demand(hasNvme || properties.storageProfile.diskControllerType !== 'NVMe', 'The definition lacks NVMe.');
}

export const versions: Kind = {
  type: types.version,
  actions: 'GalleryImageVersions',
  isLocated: true,
  names: /^\d+\.\d+\.\d+$/,
  admit(world, version) {
    const { storageProfile } = version.properties;
    const definition = world.get(parentIdOf(version.id));
    const { source, osDiskImage } = storageProfile;
    const machine = source && referenced(world, version, { id: source.virtualMachineId });
    if (machine) checkCapture(world, machine, definition);
    const disk = referenced(
      world,
      version,
      machine?.properties.storageProfile.osDisk.managedDisk ?? osDiskImage.source,
    )!;
    demand(!world.notes(disk.id).upload, 'The source disk is still open for upload.');
    demand(disk.properties.hyperVGeneration === definition.properties.hyperVGeneration, 'The generations differ.');
    storageProfile.osDiskImage = { ...osDiskImage, sizeInGB: disk.properties.diskSizeGB };
    world.notes(version.id).pages = world.notes(disk.id).pages;
  },
  provision: (world, version) => world.failIfDoomed(version),
};
