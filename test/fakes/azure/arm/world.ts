import { Agenda } from './agenda.ts';
import type { AzureFaults } from './faults.ts';
import type { Operation } from './operations.ts';
import { refuse, same } from './wire.ts';

export const tenant = '7e57e000-0000-4000-8000-000000000000';
export const subscriptions = ['5ab50000-0000-4000-8000-000000000001', '5ab50000-0000-4000-8000-000000000002'];
export const locations = ['uksouth', 'ukwest', 'westeurope', 'northeurope', 'eastus'];
export const groupType = 'Microsoft.Resources/resourceGroups';

export interface Resource {
  id: string;
  name: string;
  type: string;
  location?: string;
  tags?: Record<string, string>;
  properties: any;
  [more: string]: any;
}

export const groupIdOf = (id: string) => id.split('/').slice(0, 5).join('/');
export const parentIdOf = (id: string) => id.split('/').slice(0, -2).join('/');
export const parentOfAction = (path: string) => path.replace(/\/[^/]+$/, '');
export const nameOf = (id: string) => id.split('/').at(-1)!;
export const isUnder = (id: string, scope: string) => id.toLowerCase().startsWith(`${scope.toLowerCase()}/`);

export function typeOf(id: string): string {
  const [namespace, ...rest] = id.split('/').slice(6);
  return [namespace, ...rest.filter((_, index) => index % 2 === 0)].join('/');
}

/** All that the subscriptions hold, by id. */
export class World {
  readonly faults: AzureFaults;
  /** Where a disk's link points. */
  readonly storageUrl: string;
  readonly agenda = new Agenda();
  readonly operations = new Map<string, Operation>();
  readonly #resources = new Map<string, Resource>();
  readonly #users = new Map<string, Set<string>>();
  readonly #uses = new Map<string, string[]>();
  readonly #notes = new Map<string, any>();

  constructor(faults: AzureFaults, storageUrl: string) {
    this.storageUrl = storageUrl;
    this.faults = faults;
  }

  find(id: string | undefined): Resource | undefined {
    return this.#resources.get(String(id).toLowerCase());
  }

  group(id: string): Resource {
    const groupId = groupIdOf(id);
    return (
      this.find(groupId) ??
      refuse(404, 'ResourceGroupNotFound', `Resource group '${nameOf(groupId)}' could not be found.`)
    );
  }

  /** A group that can take something new. */
  openGroup(id: string): Resource {
    const group = this.group(id);
    if (group.properties.provisioningState === 'Deleting')
      refuse(409, 'ResourceGroupBeingDeleted', `The resource group '${group.name}' is being deleted.`);
    return group;
  }

  get(id: string): Resource {
    const { name } = this.group(id);
    const message = `The Resource '${typeOf(id)}/${nameOf(id)}' under resource group '${name}' was not found.`;
    return this.find(id) ?? refuse(404, 'ResourceNotFound', message);
  }

  list(scope = '', type?: string): Resource[] {
    const prefix = `${scope.toLowerCase()}/`;
    const found: Resource[] = [];
    for (const [key, it] of this.#resources)
      if (key.startsWith(prefix) && (!type || same(it.type, type))) found.push(it);
    return found;
  }

  /** Stores a resource, and notes which others it points to. */
  save(resource: Resource): Resource {
    const key = resource.id.toLowerCase();
    this.#link(key, idsIn(resource.properties));
    this.#resources.set(key, resource);
    return resource;
  }

  drop(id: string): void {
    const key = id.toLowerCase();
    this.#link(key, []);
    this.#resources.delete(key);
    this.#notes.delete(key);
  }

  usersOf(id: string, type: string): Resource[] {
    return [...(this.#users.get(id.toLowerCase()) ?? [])]
      .map((key) => this.#resources.get(key)!)
      .filter((user) => same(user.type, type));
  }

  /** What Azure knows of a resource, and does not show in its body. */
  notes(id: string): any {
    const key = id.toLowerCase();
    if (!this.#notes.has(key)) this.#notes.set(key, {});
    return this.#notes.get(key);
  }

  /** Fails the operation that is ending on a resource, if a test has asked for that. */
  failIfDoomed(resource: Resource): void {
    const failure = this.faults.changeFailures.shift();
    if (!failure) return;
    resource.properties.provisioningState = 'Failed';
    this.notes(resource.id).failure = failure;
    refuse(409, failure.code, failure.message);
  }

  #link(key: string, targets: string[]): void {
    for (const target of this.#uses.get(key) ?? []) this.#users.get(target)!.delete(key);
    for (const target of targets) this.#users.set(target, (this.#users.get(target) ?? new Set()).add(key));
    this.#uses.set(key, targets);
  }
}

function idsIn(value: any): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const own = typeof value.id === 'string' ? [value.id.toLowerCase()] : [];
  return [...own, ...Object.values(value).flatMap(idsIn)];
}
