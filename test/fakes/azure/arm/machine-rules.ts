import type { Image } from './images.ts';
import { referenced, types } from './kind.ts';
import { sizeNamed, zonesIn } from './sizes.ts';
import { refuse, same } from './wire.ts';
import type { Resource, World } from './world.ts';

const reservedNames =
  `1 123 a actuser adm admin admin1 admin2 administrator aspnet backup console david guest john owner
  root server sql support support_388945a0 sys test test1 test2 test3 user user1 user2 user3 user4 user5`.split(/\s+/);

function demand(holds: unknown, target: string, message: string): asserts holds {
  if (!holds) refuse(400, 'InvalidParameter', message, { target });
}

function checkLogin({ os }: Image, profile: any = {}): void {
  const { computerName = '', adminUsername = '', adminPassword, linuxConfiguration, customData = '' } = profile;
  const isWindows = os === 'Windows';
  const isNamed = (isWindows ? /^(?!\d+$)[a-z\d-]{1,15}$/i : /^[a-z\d][a-z\d.-]{0,63}$/i).test(computerName);
  demand(isNamed, 'osProfile.computerName', `'${computerName}' cannot be the name of a ${os} computer.`);
  const isAllowed = adminUsername && adminUsername.length <= (isWindows ? 20 : 64);
  const isReserved = reservedNames.includes(adminUsername.toLowerCase());
  demand(isAllowed && !isReserved, 'adminUsername', 'The Admin Username specified is not allowed.');
  const isBase64 = /^[\w+/]*=*$/.test(customData) && customData.length <= 87_380;
  demand(isBase64, 'customData', 'Custom data must be in Base64, and at most 87380 characters long.');
  demand(!isWindows || !linuxConfiguration, 'linuxConfiguration', 'A Windows image takes no linuxConfiguration.');
  const keys = linuxConfiguration?.ssh?.publicKeys ?? [];
  for (const { path, keyData } of keys) {
    const target = 'linuxConfiguration.ssh.publicKeys';
    const home = `/home/${adminUsername}/.ssh/authorized_keys`;
    demand(path === home, `${target}.path`, `The path of a public key must be ${home}.`);
    demand(/^ssh-(rsa|ed25519) \S+/.test(keyData), `${target}.keyData`, `The value of ${target}.keyData is invalid.`);
  }
  if (linuxConfiguration?.disablePasswordAuthentication)
    return demand(keys.length > 0, 'linuxConfiguration', 'A Linux VM needs a key or a password.');
  const classes = [/[a-z]/, /[A-Z]/, /\d/, /[\W_]/].filter((it) => it.test(adminPassword ?? '')).length;
  const [least, most] = isWindows ? [8, 123] : [6, 72];
  const isStrong = classes >= 3 && adminPassword.length >= least && adminPassword.length <= most;
  demand(isStrong, 'adminPassword', `The password needs ${least} to ${most} characters, of three kinds or more.`);
}

function checkInterfaces(world: World, machine: Resource, isAccelerated: boolean): void {
  const { networkInterfaces = [], networkInterfaceConfigurations = [] } = machine.properties.networkProfile ?? {};
  const count = networkInterfaces.length + networkInterfaceConfigurations.length;
  demand(count > 0, 'networkProfile', 'A virtual machine needs a network interface.');
  for (const { id } of networkInterfaces) {
    if (!world.find(id)) refuse(404, 'NotFound', `Resource ${id} not found.`);
    for (const { properties } of world.get(id).properties.ipConfigurations) {
      const { zones } = world.find(properties.publicIPAddress?.id) ?? {};
      if (zones?.length === 1 && zones[0] !== machine.zones?.[0])
        refuse(400, 'ComputeResourceZoneConstraintDoesNotMatchPublicIPAddressZoneConstraint', 'The zones differ.');
    }
    const rival = world.usersOf(id, types.machine).find((it) => it.id !== machine.id);
    if (rival) refuse(400, 'NicInUse', `Network interface ${id} is used by ${rival.id}.`);
  }
  for (const { properties } of networkInterfaceConfigurations) {
    demand(machine.properties.networkProfile.networkApiVersion, 'networkApiVersion', 'networkApiVersion is missing.');
    referenced(world, machine, properties.networkSecurityGroup);
    for (const it of properties.ipConfigurations) referenced(world, machine, it.properties.subnet);
    if (properties.enableAcceleratedNetworking && !isAccelerated)
      refuse(400, 'VMSizeIsNotPermittedToEnableAcceleratedNetworking', 'The size has no accelerated networking.');
  }
}

/** What Azure checks before it accepts a new machine. */
export function checkMachine(world: World, machine: Resource, image: Image): void {
  const { properties, zones = [], plan, location } = machine;
  const { vmSize } = properties.hardwareProfile ?? {};
  const size = sizeNamed(vmSize);
  demand(size, 'vmSize', `The value ${vmSize} provided for the VM size is not valid.`);
  demand(size.architecture === image.architecture, 'vmSize', `${vmSize} cannot boot an ${image.architecture} image.`);
  const { securityType } = properties.securityProfile ?? {};
  demand(securityType !== 'TrustedLaunch' || size.hasTrustedLaunch, 'vmSize', `${vmSize} lacks Trusted Launch.`);
  if (securityType === 'Standard' && world.faults.subscription.refusesStandardSecurity)
    refuse(
      400,
      'BadRequest',
      "The value 'Standard' is not available for property 'securityType' until a feature is registered.",
    );
  demand(
    image.hasNvme || !vmSize.endsWith('_v6'),
    'diskControllerType',
    `The image cannot boot from the NVMe of ${vmSize}.`,
  );
  checkLogin(image, properties.osProfile);
  checkInterfaces(world, machine, size.isAccelerated);

  const { diskSizeGB = Infinity, managedDisk } = properties.storageProfile.osDisk ?? {};
  const least = image.os === 'Windows' ? 127 : 30;
  if (diskSizeGB < least)
    refuse(409, 'OperationNotAllowed', `The disk size ${diskSizeGB} GB is smaller than the image's ${least} GB.`);
  const isPremium = managedDisk?.storageAccountType?.startsWith('Premium');
  demand(!isPremium || size.hasPremiumDisks, 'storageAccountType', `${vmSize} does not support premium storage.`);
  if (image.plan && !['name', 'product', 'publisher'].every((key) => same(plan?.[key], image.plan![key])))
    refuse(400, 'VMMarketplaceInvalidInput', 'A virtual machine from this image needs its plan in the request.');
  if (plan && !image.plan) refuse(400, 'VMMarketplaceInvalidInput', 'This image takes no plan.');

  const isInZones = zones.length <= 1 && zones.every((zone: string) => zonesIn(location).includes(zone));
  demand(isInZones, 'zones', `${location} has no zone ${zones}.`);
  const set = referenced(world, machine, properties.availabilitySet);
  referenced(world, machine, properties.proximityPlacementGroup);
  demand(!set || zones.length === 0, 'zones', 'A VM cannot be in both a zone and an availability set.');
  demand(!set || same(set.sku?.name, 'Aligned'), 'availabilitySet', 'Managed disks need an Aligned availability set.');
  demand(!set || properties.priority !== 'Spot', 'priority', 'A Spot VM cannot be in an availability set.');
}
