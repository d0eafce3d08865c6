import type { Clock } from '../../../../packages/core/src/base/clock.ts';
import { Faults } from '../../aws/proxy/faults.ts';
import { Buckets } from './buckets.ts';
import { Stock } from './stock.ts';
import { Subscription } from './subscription.ts';
import type { Call, Problem } from './wire.ts';

const contributor = { actions: ['*'], notActions: ['Microsoft.Authorization/*/Write'] };

/**
 * The switches of the test AWS, and Azure's own. An action is an operation's id, such as `VirtualMachines_Start`, or
 * `*`. A stack is a deployment, which does not roll back.
 */
export class AzureFaults extends Faults {
  /** Azure either refuses a machine that it has no room for, or accepts it and fails it later. Its statuses may not say why. */
  shortageShows: 'at once' | 'in the operation' | 'only in the operation' = 'at once';
  subscription = new Subscription();
  stock = new Stock();
  /** A start gets no further than the stopped state that it passes through. */
  holdsStarts = false;
  /** The limit on the region's cores. */
  coreQuota = 100_000;
  tokenSeconds = 3600;
  buckets: Buckets | undefined;
  /** What-if passes over this type, as Azure's does over a nested deployment that it cannot expand. */
  whatIfSkips: string | undefined;
  /** ARM's own listing of resources lags, and does not show this type yet. */
  unlistedType: string | undefined;
  /** The caller's roles, as the permissions API tells them. Only `subscription.roles` are enforced, and go before these. */
  permissions = [contributor];
  /** By a machine's name, or `*`. */
  readonly provisioningFailures = new Map<string, Problem>();

  /** A new machine has no host for so many listings of statuses, and then fails without one. */
  placement: { failure: Problem; listings: number } | undefined;

  /** Each fails one PATCH or attachment, after it was accepted. */
  changeFailures: Problem[] = [];

  /** So many of the next writes to a disk change on their way. */
  bentPages = 0;
  /** Where a disk's link points instead. */
  storageUrl: string | undefined;
  /** A machine that names no security type gets Trusted Launch, as it may on Azure. */
  isTrustedByDefault = false;
  /** Awaited after each call that changes something, before its reply. */
  afterChange: (() => Promise<void>) | undefined;

  /** The machine is accepted, fails later, and stays. */
  failProvisioning(name = '*', code = 'OSProvisioningTimedOut', message = 'The guest did not report in time.'): void {
    this.provisioningFailures.set(name.toLowerCase(), { code, message });
  }

  /** Enforces ARM's token buckets, which fill by this clock. */
  throttle(clock: Pick<Clock, 'now'>): void {
    this.buckets = new Buckets(clock);
  }

  /** Faults strike ARM, and spare the authority. */
  effectOn(call: Call) {
    return call.path.startsWith('/subscriptions') ? this.takeEffect(call) : undefined;
  }

  override clear(): void {
    super.clear();
    this.shortageShows = 'at once';
    this.subscription = new Subscription();
    this.stock = new Stock();
    this.holdsStarts = false;
    this.coreQuota = 100_000;
    this.tokenSeconds = 3600;
    this.buckets = undefined;
    this.whatIfSkips = undefined;
    this.unlistedType = undefined;
    this.permissions = [contributor];
    this.provisioningFailures.clear();
    this.placement = undefined;
    this.changeFailures = [];
    this.bentPages = 0;
    this.storageUrl = undefined;
    this.isTrustedByDefault = false;
    this.afterChange = undefined;
  }
}
