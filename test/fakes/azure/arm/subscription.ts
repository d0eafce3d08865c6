import { keyIn, refuse, same, type Call } from './wire.ts';
import { groupType, isUnder, nameOf, typeOf } from './world.ts';

export interface Role {
  /** A resource group's id. Without one, the whole subscription. */
  scope?: string;
  actions: string[];
  notActions: string[];
}

const fits = (action: string) => (pattern: string) =>
  new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.*')}$`, 'i').test(action);

function actionOf({ method, path }: Call): string {
  const [, scope, rest] = /^(.*)\/providers\/([^/]+\/.+)$/i.exec(path) ?? [];
  const own = `Microsoft.Resources/subscriptions/id/${path.split('/').slice(3).join('/')}`;
  const [namespace, ...parts] = (scope === undefined ? own : rest).split('/').filter(Boolean);
  const verb = { GET: 'read', HEAD: 'read', POST: 'action', DELETE: 'delete' }[method] ?? 'write';
  return [namespace, ...parts.filter((_, index) => index % 2 === 0), verb].join('/');
}

/** What sets one subscription apart from another. At first it is an old one, which allows everything. */
export class Subscription {
  unregistered: string[] = [];
  closedLocations: string[] = [];
  /** The sizes that it is not offered. */
  restrictedSizes: string[] = [];
  /** By size, the zones in which it is not offered that size. */
  restrictedZones: Record<string, string[]> = {};
  /** By the name that `usages` gives. `families` stands for each family that is not named. */
  limits: Record<string, number> = {};
  /** Each is a policy that denies what lacks the tag: anything, or one type. */
  requiredTags: { name: string; type?: string }[] = [];
  /** If set, a call that none of them allows is refused. */
  roles: Role[] | undefined;
  /** It lacks the feature flag that older API versions ask for. */
  refusesStandardSecurity = false;

  /** As on the day it was opened. `register` then does what `az provider register` does. */
  playNew(): void {
    this.unregistered = ['Microsoft.Compute', 'Microsoft.Network'];
    this.closedLocations = ['westeurope'];
    this.restrictedSizes = ['Standard_B2s', 'Standard_B2ms', 'Standard_F2s_v2'];
    const addresses = { PublicIPAddresses: 3, IPv4StandardSkuPublicIpAddresses: 3 };
    this.limits = {
      families: 0,
      standardBSFamily: 10,
      standardDSv6Family: 10,
      cores: 10,
      lowPriorityCores: 3,
      ...addresses,
    };
  }

  register(): void {
    this.unregistered = [];
  }

  /** As in a company: everything needs a tag, and the caller may not read quotas, providers or its own roles. */
  playLockedDown(): void {
    this.requiredTags = [{ name: 'CostCentre' }];
    const notActions = [
      '*/usages/read',
      'Microsoft.Authorization/*',
      'Microsoft.Resources/subscriptions/providers/read',
    ];
    this.roles = [{ actions: ['*'], notActions }];
  }

  limitOf(name: string): number | undefined {
    return this.limits[name] ?? (name.endsWith('Family') ? this.limits.families : undefined);
  }

  rolesAt(path: string): Role[] | undefined {
    return this.roles?.filter(({ scope }) => !scope || same(path, scope) || isUnder(path, scope));
  }

  authorize(call: Call): void {
    const [action, roles] = [actionOf(call), this.rolesAt(call.path)];
    if (!roles || roles.some(({ actions, notActions }) => actions.some(fits(action)) && !notActions.some(fits(action))))
      return;
    refuse(403, 'AuthorizationFailed', `The client does not have authorization to perform action '${action}'.`);
  }

  requireRegistered(type: string): void {
    const namespace = this.unregistered.find((it) => same(it, type.split('/')[0]));
    if (namespace)
      refuse(
        409,
        'MissingSubscriptionRegistration',
        `The subscription is not registered to use namespace '${namespace}'.`,
      );
  }

  /** A closed region takes a resource group, and nothing in it. */
  enforcePolicies({ id, location, tags }: { id: string; location?: string; tags?: object }): void {
    const [name, type] = [nameOf(id), id.split('/').length > 5 ? typeOf(id) : groupType];
    if (!location) return;
    if (type !== groupType && this.closedLocations.includes(location)) {
      const cause = 'The selected region is currently not accepting new customers: https://aka.ms/locationineligible.';
      refuse(403, 'RequestDisallowedByAzure', `Resource '${name}' was disallowed by Azure: ${cause}`);
    }
    const lacking = this.requiredTags.find((it) => same(it.type ?? type, type) && !keyIn(tags, it.name));
    if (!lacking) return;
    const path = `tags[${lacking.name}]`;
    const info = {
      policyDefinitionDisplayName: 'Require a tag on resources',
      evaluationDetails: {
        evaluatedExpressions: [{ expression: path, path, operator: 'Exists', targetValue: 'false' }],
      },
    };
    refuse(403, 'RequestDisallowedByPolicy', `Resource '${name}' was disallowed by policy. Policy identifiers: '[]'.`, {
      additionalInfo: [{ type: 'PolicyViolation', info }],
    });
  }
}
