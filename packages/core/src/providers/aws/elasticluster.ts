import type { Dialect } from '../../cloud/config/dialect.ts';
import type { IniValue } from '../../cloud/config/ini-value.ts';
import type { Stanza } from '../../cloud/config/stanza.ts';
import type { CloudSecret } from '../../model/secrets.ts';

const neverWaits = 'a spot request is granted or refused at once';

export const elasticluster: Dialect = {
  provider: 'ec2_boto',
  secretFrom: 'AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or a `profile`',
  cloud(stanza) {
    stanza.know(['request_floating_ip', 'price', 'instance_profile']);
    stanza.idle({ timeout: neverWaits });
    const region = stanza.need('ec2_region', 'eu-west-1');
    return { keys: { region, endpoint: endpointOf(stanza, region), vpc: stanza.get('vpc') }, secret: secretOf(stanza) };
  },
  pool(kind, { cloud, login }) {
    kind.idle({ timeout: neverWaits, boot_disk_device: "the root disk's device is read from the image" });
    const networks = (cloud.get('vpc') ? kind.need('network_ids', 'subnet-0123abcd') : kind.get('network_ids'))?.items;
    const asked = kind.flag('request_floating_ip') ?? cloud.flag('request_floating_ip');
    const price = kind.get('price') ?? cloud.get('price');
    const bid = Number(price?.value) === 0 ? undefined : price;
    return {
      networks,
      // The default VPC's subnets give every instance a public address.
      public_ip: networks ? asked : 'true',
      security_groups: kind.securityGroups,
      key_name: login.need('user_key_name', 'elasticluster'),
      instance_profile: kind.get('instance_profile') ?? cloud.get('instance_profile'),
      spot: bid?.as('true'),
      spot_price: bid,
      placement_group: kind.get('placement_group'),
      disk: { size: kind.get('boot_disk_size'), type: kind.get('boot_disk_type') },
      disk_iops: kind.get('boot_disk_iops'),
    };
  },
  playbookVars({ region = '', vpc = '' }) {
    const isId = typeof vpc === 'string' && vpc.startsWith('vpc-');
    return { aws_region: region, aws_vpc_name: vpc, aws_vpc_id: isId ? vpc : '' };
  },
};

/** Amazon's own address serves EC2 alone, so there the SDK finds each service by the region. */
function endpointOf(stanza: Stanza, region: IniValue | undefined): IniValue | undefined {
  const url = stanza.get('ec2_url');
  if (!stanza.entry('ec2_url')) stanza.warn(stanza.section, "ec2_url is missing, so Amazon's own address is used.");
  const amazon = /^(?:https?:\/\/)?ec2\.(?:([a-z\d-]+)\.)?amazonaws\.com(?:\.cn)?(?::443)?\/?$/i.exec(url?.value ?? '');
  if (url && region && amazon?.[1] !== undefined && amazon[1] !== region.value)
    stanza.warn(
      url.entry,
      `This names ${amazon[1]}, but ec2_region takes precedence, and it is ${region.value}. Make them match.`,
    );
  return amazon ? undefined : url;
}

function secretOf(stanza: Stanza): CloudSecret | undefined {
  const id = stanza.get('ec2_access_key')?.value ?? stanza.env.EC2_ACCESS_KEY;
  const secret = stanza.get('ec2_secret_key')?.value ?? stanza.env.EC2_SECRET_KEY;
  if (id && secret) return { id, secret };
  if (id || secret)
    stanza.warn(
      stanza.section,
      `${id ? 'ec2_secret_key' : 'ec2_access_key'} is missing, so AWS's usual credentials are used.`,
    );
  return undefined;
}
