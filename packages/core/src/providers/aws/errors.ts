import { quote } from 'shlex';
import * as z from 'zod';
import { codeOf, messageOf, MusterError, type CloudErrorKind } from '../../base/errors.ts';
import { printable } from '../../base/wording.ts';
import { ConnectionError } from '../../cloud/http/connection-error.ts';
import { type CloudSettings, profileNameOf } from './settings.ts';

const replySchema = z.object({
  name: z.string(),
  $fault: z.string(),
  $metadata: z.object({ httpStatusCode: z.number(), requestId: z.string().optional() }),
});

interface AwsErrorRule {
  codes: RegExp;
  kind: CloudErrorKind;
  advice: string;
}

// The first match counts. EC2 answers throttling and a lack of capacity with a 5xx, so the status tells little.
const rules: AwsErrorRule[] = [
  {
    codes:
      /^(RequestLimitExceeded|RequestResourceCountExceeded|Throttling|ThrottlingException|RequestThrottled(Exception)?|TooManyRequestsException|SnapshotCreationPerVolumeRateExceeded)$/,
    kind: 'throttled',
    advice: 'Try again in a minute.',
  },
  {
    codes:
      /^(AuthFailure|InvalidClientTokenId|UnrecognizedClientException|ExpiredToken(Exception)?|RequestExpired|MissingAuthenticationToken)$|Signature/,
    kind: 'auth',
    advice: "Renew the credentials, and check this machine's clock and that the region is enabled for the account.",
  },
  {
    codes: /^(UnauthorizedOperation|AccessDenied(Exception)?|AuthFailure\..*)$/,
    kind: 'auth',
    advice:
      "Grant these credentials the policy in Muster's docs/iam-policy.json. Gateways and images also need iam-policy-gateways-images.json, and file systems iam-policy-filesystems.json.",
  },
  {
    codes: /^(OptInRequired|PendingVerification|Blocked)$/,
    kind: 'auth',
    advice: 'Resolve this in the AWS console, then try again.',
  },
  {
    codes: /^TagPolicyViolation$/,
    kind: 'invalid',
    advice: "Change the cloud's or the pool's `tags` to what your organisation's tag policy allows.",
  },
  {
    codes: /^InsufficientFreeAddressesInSubnet$/,
    kind: 'quota',
    advice: 'Ask for fewer nodes, or start a cluster with a larger subnet.',
  },
  {
    codes: /^NoFreeAddressesInSubnet$/,
    kind: 'quota',
    advice: 'A mount target takes one address in each zone. Remove a node there, then try again.',
  },
  {
    codes: /^TooManyRequests$/,
    kind: 'quota',
    advice: "EFS limits how often a file system's throughput mode changes. Try again in 24 hours.",
  },
  {
    codes: /^VolumeModificationRateExceeded$/,
    kind: 'quota',
    advice: 'EBS changes the size or type of a volume at most four times in 24 hours. Try again later.',
  },
  {
    codes: /^AttachmentLimitExceeded$/,
    kind: 'quota',
    advice: 'Detach another volume from the node, or give the node a size that supports more volumes.',
  },
  {
    codes: /^RulesPerSecurityGroupLimitExceeded$/,
    kind: 'quota',
    advice:
      'The ranges of ssh_from and those behind the gateway share one security group. Merge some, or ask for more rules in the Service Quotas console.',
  },
  {
    codes: /^(VcpuLimitExceeded|MaxSpotInstanceCountExceeded)$/,
    kind: 'quota',
    advice: "Ask for fewer nodes, or raise the vCPU quota of this size's family in the Service Quotas console.",
  },
  {
    codes: /LimitExceeded(Exception)?$|^ServiceQuotaExceededException$/,
    kind: 'quota',
    advice: 'Free what is not in use, or ask for more in the Service Quotas console.',
  },
  {
    codes: /^ReservationCapacityExceeded$/,
    kind: 'capacity',
    advice: 'Ask for fewer nodes, reserve more, or add `spot: prefer` to use other capacity too.',
  },
  {
    // `Unsupported` is the answer for a type that the zone does not offer.
    codes: /^(Server\.)?(Insufficient\w*Capacity\w*|UnfulfillableCapacity|SpotMaxPriceTooLow|Unsupported)$/,
    kind: 'capacity',
    advice: 'Try again later.',
  },
  {
    codes:
      /^(Incorrect\w*State|InvalidState|DependencyViolation|OperationNotPermitted|Idempotent\w+|AlreadyExistsException|(Volume|FileSystem)InUse)$|\.InUse$/,
    kind: 'conflict',
    advice: 'Look at it in the AWS console, then try again.',
  },
  {
    codes: /^InvalidKey(Pair)?\.Format$/,
    kind: 'invalid',
    advice: 'EC2 takes RSA and Ed25519 keys only. Make one with `ssh-keygen -t ed25519`.',
  },
];

const outage: Omit<AwsErrorRule, 'codes'> = { kind: 'unavailable', advice: 'Try again in a minute.' };
const invalidRequest: Omit<AwsErrorRule, 'codes'> = { kind: 'invalid', advice: 'Fix that, then try again.' };

const outsideFreePlan: Omit<AwsErrorRule, 'codes'> = {
  kind: 'capacity',
  advice:
    "This account is on AWS's Free plan. Choose a size that it allows, or upgrade to the paid plan in the Billing console.",
};
const deniedByOrganisation: Omit<AwsErrorRule, 'codes'> = {
  kind: 'auth',
  advice:
    'A policy of your AWS organisation forbids this, and no IAM policy can allow it. Ask its administrator which regions ' +
    "and sizes it allows, and which tags it requires. Set those in the cloud's `tags`.",
};

/** AWS has enabled no region by default since 2019. The other partitions have none to opt in to. */
const enabledRegions =
  /^(us-(east|west)-[12]|ca-central-1|sa-east-1|eu-(west-[123]|central-1|north-1)|ap-(south-1|northeast-[123]|southeast-[12]))$|^(cn-|us-gov|us-iso|eu-iso|eusc)/;

/** `words` are AWS's own, which alone tell some causes apart. */
export function ruleFor(code: string, words = ''): Omit<AwsErrorRule, 'codes'> | undefined {
  if (code === 'InvalidParameterCombination' && /instance type is not eligible for Free Tier/i.test(words))
    return outsideFreePlan;
  if (
    code === 'UnauthorizedOperation' &&
    /ec2:\w*(CapacityReservation|PlacementGroup)|capacity-reservation\/|resource-groups:/.test(words) &&
    !/service control/i.test(words)
  )
    return { kind: 'auth', advice: "Grant these credentials the policy in Muster's docs/iam-policy-capacity.json." };
  const rule = rules.find(({ codes }) => codes.test(code));
  return rule?.kind === 'auth' && /service control policy/i.test(words) ? deniedByOrganisation : rule;
}

export function isOutsideFreePlan(error: unknown): boolean {
  return awsCodeOf(error) !== undefined && /not eligible for Free Tier/i.test(messageOf(error));
}

/** A region that the account has not enabled answers as if the credentials were unknown. */
function adviceOnRegion(code: string, { region }: CloudSettings): string {
  const isUnknown = /^(AuthFailure|InvalidClientTokenId|UnrecognizedClientException)$/.test(code);
  if (!isUnknown || enabledRegions.test(region) || !/^[a-z]{2}-[a-z]+-\d+$/.test(region)) return '';
  return ` ${region} is off until the account enables it, with \`aws account enable-region --region-name ${region}\`.`;
}

/** The code that AWS answered with. Undefined if no answer came. */
export function awsCodeOf(error: unknown): string | undefined {
  return replySchema.safeParse(error).data?.name;
}

/** Lets a call fail with one of these codes, for a caller that goes on to look at how things stand. */
export async function tolerating<T>(codes: RegExp, call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (codes.test(awsCodeOf(error) ?? '')) return undefined;
    throw error;
  }
}

/** Whether the request surely changed nothing: AWS turned it down, or no connection was ever made. */
export function hadNoEffect(error: unknown): boolean {
  if (error instanceof ConnectionError) return true;
  const reply = replySchema.safeParse(error).data;
  if (!reply) return ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN'].includes(codeOf(error) ?? '');
  const status = reply.$metadata.httpStatusCode;
  return ruleFor(reply.name) !== undefined || (status >= 400 && status < 500 && status !== 408);
}

/** `goal` completes "Could not". The SDK's error is not kept as the cause, as it holds the signed request. */
export function explain(error: unknown, goal: string, settings: CloudSettings): MusterError {
  if (error instanceof MusterError) return error;
  const failure = `Could not ${goal} in ${settings.region}.`;

  const ofSettings = faultOfSettings(error, settings);
  if (ofSettings) return new MusterError(ofSettings.kind, `${failure} ${ofSettings.message}`);

  const reply = replySchema.safeParse(error).data;
  if (!reply) {
    const cause = tidy(messageOf(error)) || (codeOf(error) ?? 'no reason given');
    return new MusterError(
      'unavailable',
      `${failure} No usable answer came from AWS (${cause}). Check the network, the region and the endpoint, then try again.`,
    );
  }
  const { httpStatusCode, requestId } = reply.$metadata;
  const { kind, advice } = ruleFor(reply.name, messageOf(error)) ?? (hadNoEffect(error) ? invalidRequest : outage);
  // A complaint about a signature quotes the request's headers, with the session token among them.
  const words = reply.name.includes('Signature') ? "The request's signature was refused" : tidy(messageOf(error));
  const source = `${reply.name}, ${requestId ? `request ${requestId}` : `HTTP ${httpStatusCode}`}`;
  return new MusterError(
    kind,
    `${failure} AWS says: ${words} (${source}). ${advice}${adviceOnRegion(reply.name, settings)}`,
  );
}

/** For an error that the credentials or the endpoint caused, before anything was sent. */
export function faultOfSettings(error: unknown, settings: CloudSettings): MusterError | undefined {
  // These messages are left out: they can quote a credential process's command line and output.
  if (error instanceof Error && /^(Credentials|Token)?ProviderError$/.test(error.name)) {
    const name = profileNameOf(settings);
    const none =
      'There are no AWS credentials. Run `aws configure`, or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.';
    return new MusterError('auth', name ? aboutProfile(name) : none);
  }
  if (codeOf(error) === 'ERR_INVALID_CHAR')
    return new MusterError(
      'auth',
      'The AWS credentials contain an invalid character, such as a newline. Set them again.',
    );
  if (codeOf(error) !== 'ERR_INVALID_URL') return undefined;
  return new MusterError('invalid', "The endpoint is not a URL. Fix AWS_ENDPOINT_URL, or the profile's endpoint_url.");
}

export function aboutProfile(name: string): string {
  const word = quote(name);
  return printable(
    `The AWS profile ${word} is missing or gave no credentials. Run \`aws configure --profile ${word}\` or \`aws sso login --profile ${word}\`.`,
  );
}

function tidy(message: string): string {
  const [firstLine = ''] = message
    .replace(/Encoded authorization failure message.*|^@smithy\/\S+ - (\[ERROR\] )?/s, '')
    .split('\n');
  return printable(firstLine.slice(0, 600)).replace(/[.\s]+$/, '');
}
