import * as z from 'zod';
import { codeOf, messageOf, MusterError, type CloudErrorKind } from '../../base/errors.ts';
import { jsonOf } from '../../base/json.ts';
import { printable } from '../../base/wording.ts';
import { describeViolations } from './policy-violation.ts';
import type { CloudSettings } from './settings.ts';

/** What Azure says went wrong. */
export interface ArmErrorDetail {
  code: string;
  message: string;
}

/** A refusal, or the failure of an operation that Azure had accepted. It holds nothing of the request. */
export class ArmError extends Error {
  /** The innermost error's. */
  readonly code: string;
  /** Undefined for an operation's failure. */
  readonly status: number | undefined;
  readonly requestId: string | undefined;
  /** An earlier attempt at the same request may have taken effect. */
  afterDoubt = false;

  constructor(body: unknown, { status, requestId }: { status?: number; requestId?: string | undefined } = {}) {
    const { code, message } = innermost(body) ?? { code: status ? `HTTP ${status}` : 'Failed', message: '' };
    super(message || 'It gave no reason');
    this.code = code;
    this.status = status;
    this.requestId = requestId;
  }
}

const layerSchema = z.object({
  code: z.string().nullish(),
  message: z.string().nullish(),
  error: z.unknown().optional(),
  details: z.array(z.unknown()).nullish().catch(null),
  additionalInfo: z.array(z.unknown()).nullish().catch(null),
});

/** ARM wraps errors in `error` and `details`, and sometimes puts a provider's whole reply in a message, as JSON. */
export function innermost(body: unknown, depth = 0): ArmErrorDetail | undefined {
  const layer = layerSchema.safeParse(body).data;
  if (!layer || depth > 20) return undefined;
  const embedded = jsonIn(layer.message ?? '');
  for (const inner of [layer.error, ...(layer.details ?? []), embedded]) {
    const found = innermost(inner, depth + 1);
    if (found?.message) return found;
  }
  if (!layer.code) return undefined;
  const sentences = [layer.message ?? '', ...describeViolations(layer.additionalInfo ?? [])];
  return { code: tidy(layer.code), message: embedded === undefined ? sentences.map(tidy).join('. ') : '' };
}

function jsonIn(text: string): unknown {
  return text.trimStart().startsWith('{') ? jsonOf(text) : undefined;
}

export function tidy(message: string): string {
  // A refusal by policy ends with a dump of the policies.
  const words = message.replace(/\s*Policy identifiers:.*/s, '').replace(/\s+/g, ' ');
  return printable(words.slice(0, 800)).replace(/[.\s]+$/, '');
}

interface ArmErrorRule {
  kind: CloudErrorKind;
  advice: string;
}

const throttled: ArmErrorRule = { kind: 'throttled', advice: 'Try again in a minute.' };
const outage: ArmErrorRule = { kind: 'unavailable', advice: 'Try again in a minute.' };
const conflict: ArmErrorRule = { kind: 'conflict', advice: 'Look at it in the Azure portal, then try again.' };
const invalidRequest: ArmErrorRule = { kind: 'invalid', advice: 'Fix that, then try again.' };
const signIn: ArmErrorRule = { kind: 'auth', advice: 'Sign in again with `az login`, or renew the credentials.' };
const forbidden: ArmErrorRule = {
  kind: 'auth',
  advice: "Grant these credentials the role in Muster's docs/azure-role.json.",
};
const quota: ArmErrorRule = {
  kind: 'quota',
  advice: 'Free what is not in use, or ask for more under Quotas in the portal.',
};

const shortage: ArmErrorRule = { kind: 'capacity', advice: 'Try again later.' };

const closedRegion: ArmErrorRule = {
  kind: 'invalid',
  advice: "Choose another `location` for the cloud, or ask Azure's support to open this one to the subscription.",
};

/** Azure has the same code for a change that needs MFA. */
export function isClosedRegion({ code, message }: ArmErrorDetail): boolean {
  return /^RequestDisallowedByAzure$/i.test(code) && /\bregions?\b/i.test(message);
}

// The first match counts. Azure answers 409 for a quota and for a lack of capacity, so the status tells little.
const rules: [RegExp, ArmErrorRule][] = [
  [/Throttled|TooManyRequests/i, throttled],
  [/AuthenticationToken|^AuthenticationFailed$/i, signIn],
  [/AuthorizationFailed$/i, forbidden],
  [
    /^(SubscriptionNotFound|InvalidSubscriptionId|(ReadOnly)?DisabledSubscription)$/i,
    { kind: 'auth', advice: "Check the cloud's subscription, and that the credentials are for its tenant." },
  ],
  [
    /^(MissingSubscriptionRegistration|SubscriptionNotRegistered)$/i,
    { kind: 'auth', advice: 'Register that namespace with `az provider register`.' },
  ],
  [
    /^RequestDisallowedByPolicy$/i,
    {
      kind: 'invalid',
      advice:
        "If the policy requires a tag, add it to the cloud's `tags` in the config. Otherwise ask the subscription's owner what it allows.",
    },
  ],
  [
    /^MarketplacePurchaseEligibilityFailed$|^ResourcePurchaseValidationFailed$/i,
    { kind: 'invalid', advice: "Accept the image's terms with `az vm image terms accept`." },
  ],
  [/^SubnetIsFull$/i, { kind: 'quota', advice: 'Ask for fewer nodes, or start a cluster with a larger subnet.' }],
  [/Quota|LimitReached$|LimitExceeded$|^TooManyStorageAccounts$/i, quota],
  [/Allocation(Fail|Request|TimedOut)|^SkuNotAvailable$|^SpotPriceGreaterThan/i, shortage],
  [/^AzureSpotFeatureNotEnabled/i, { kind: 'quota', advice: 'Remove `spot` from the pool, or write `spot: prefer`.' }],
  [/^(RetryableError|InternalServerError|InternalExecutionError|(Networking)?InternalOperationError)$/i, outage],
  [/^InUse|InUse$|CannotBeDeleted$|^NicReserved|^ScopeLocked$|^AnotherOperationInProgress$/i, conflict],
];

function ruleFor({ code, message, status = 400 }: ArmErrorDetail & { status?: number | undefined }): ArmErrorRule {
  if (status === 429 && !/^RetryableError$/i.test(code)) return throttled;
  // Compute has one code for a spent quota and for a VM in the wrong state.
  if (code === 'OperationNotAllowed' && /quota/i.test(message)) return quota;
  // An availability set stays on the hardware of its first VM.
  if (/not (be )?available in the (existing allocation unit|current hardware cluster)/i.test(message)) return shortage;
  if (isClosedRegion({ code, message })) return closedRegion;
  const known = rules.find(([codes]) => codes.test(code));
  if (known) return known[1];
  if (status === 401) return signIn;
  if (status === 403) return forbidden;
  if (status === 409 || status === 412) return conflict;
  return status >= 500 || status === 408 ? outage : invalidRequest;
}

export function kindOf(armError: ArmErrorDetail): CloudErrorKind {
  return ruleFor(armError).kind;
}

export function describeArmError({ code, message }: ArmErrorDetail): string {
  return message ? `${message} (${code})` : code;
}

function isCredentialError(error: unknown): error is Error {
  return error instanceof Error && /^(CredentialUnavailable|\w*Authentication\w*)Error$/.test(error.name);
}

/** Whether the request surely changed nothing: Azure turned it down, or it was never sent. */
export function hadNoEffect(error: unknown): boolean {
  if (error instanceof ArmError) return !error.afterDoubt && (error.status ?? 500) < 500 && error.status !== 408;
  if (error instanceof MusterError || isCredentialError(error)) return true;
  return /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN)$|CERT|^UNABLE_TO_VERIFY/.test(codeOf(error) ?? '');
}

export function isNotFound(error: unknown): boolean {
  return error instanceof ArmError && error.status === 404 && ruleFor(error).kind !== 'auth';
}

/** Undefined if the resource, or its group, is not there. */
export function unlessMissing<T>(call: Promise<T>): Promise<T | undefined> {
  return call.catch((error: unknown) => {
    if (isNotFound(error)) return undefined;
    throw error;
  });
}

/** `goal` completes "Could not". The SDK's error is not kept as the cause, as it holds the request and its token. */
export function explain(error: unknown, goal: string, { location }: CloudSettings): MusterError {
  if (error instanceof MusterError) return error;
  const failure = `Could not ${goal} in ${location}.`;
  if (error instanceof ArmError) {
    const { kind, advice } = ruleFor(error);
    const source = error.requestId ? `${error.code}, request ${tidy(error.requestId)}` : error.code;
    return new MusterError(kind, `${failure} Azure says: ${error.message} (${source}). ${advice}`);
  }
  if (isCredentialError(error)) return explainCredentials(error, failure);
  const cause =
    tidy(messageOf(error).replace(/ occurred while parsing.*/s, '')) || (codeOf(error) ?? 'no reason given');
  return new MusterError(
    'unavailable',
    `${failure} No usable answer came from Azure (${cause}). Check the network and the endpoint, then try again.`,
  );
}

/** Only Entra's own sentence is passed on: the rest can quote the output of a tool that holds tokens. */
function explainCredentials({ message }: Error, failure: string): MusterError {
  const [, code, words = ''] = /(AADSTS\d+): ([^\r\n]*?)(?: Trace ID|[\r\n]|$)/.exec(message) ?? [];
  if (code) return new MusterError('auth', `${failure} Azure says: ${tidy(words)} (${code}). ${signIn.advice}`);
  if (/network_error|endpoints_resolution_error/.test(message)) {
    const advice = 'Check the network, the authority and the tenant, then try again.';
    return new MusterError('unavailable', `${failure} No usable answer came from Azure's sign-in service. ${advice}`);
  }
  return new MusterError(
    'auth',
    `${failure} There are no Azure credentials that work. Run \`az login\`, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET.`,
  );
}
