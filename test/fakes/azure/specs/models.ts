import { functionsIn, sourcesOf } from './packages.ts';

const isExpression = (value: unknown) => typeof value === 'string' && /^\[.*\]$/s.test(value);

interface Property {
  isKnown: boolean;
  /** Its own deserializer, if it has one. */
  inner?: string;
  declared?: string;
}

/** One SDK's models. Its deserializers tell which properties there are on the wire, and its declarations their types. */
export class Models {
  readonly #readers: Map<string, string>;
  readonly #returns = new Map<string, string>();
  readonly #interfaces = new Map<string, { parent?: string; body: string }>();
  readonly #enums = new Map<string, string[]>();
  readonly #properties = new Map<string, Property>();

  constructor(sdk: string) {
    this.#readers = functionsIn(sourcesOf(sdk, 'models', 'models.js').join('\n'));
    const types = sourcesOf(sdk, 'models', 'models.d.ts').join('\n');
    for (const [, name, type] of types.matchAll(/function (\w+Deserializer)\(item: any\): (\w+);/g))
      this.#returns.set(name, type);
    for (const [, name, parent, body] of types.matchAll(/^export interface (\w+)(?: extends (\w+))?.*\{([^]*?)^\}/gm))
      this.#interfaces.set(name, { parent, body });
    for (const [, name, body, alias, union] of types.matchAll(/enum Known(\w+) \{([^}]*)\}|type (\w+) = (".*);/g)) {
      const values = [...(body ?? union).matchAll(/"([^"]*)"/g)].map(([, value]) => value);
      this.#enums.set(name ?? alias, [...(this.#enums.get(name ?? alias) ?? []), ...values]);
    }
  }

  has(reader: string): boolean {
    return this.#readers.has(reader);
  }

  /** Where a value departs from the model that this deserializer reads. */
  check(value: any, reader: string, at: string, owner?: string): string[] {
    const source = this.#readers.get(reader)!;
    if (value === null || isExpression(value)) return [];
    if (/(Array|Record)Deserializer(_\d+)?$/.test(reader)) {
      if (Array.isArray(value) !== reader.includes('ArrayDeserializer'))
        return [`${at} is the wrong kind of collection`];
      const inner = /(\w+Deserializer\w*)\(/.exec(source)![1];
      return Object.values(value).flatMap((item) => this.check(item, inner, `${at}[]`));
    }
    if (typeof value !== 'object' || Array.isArray(value)) return [`${at} is not an object`];
    // The SDK lays `properties` flat, so a reader of those has the type of its owner.
    const type = this.#returns.get(reader) ?? owner;
    return Object.entries(value).flatMap(([key, item]) => {
      const { isKnown, inner, declared } = this.#property(reader, type, key);
      if (!isKnown) return [`${at}.${key} is not in the spec`];
      if (inner) return this.check(item, inner, `${at}.${key}`, type);
      if (!declared) return [`${at}.${key} has no type that the check can find`];
      return this.#fits(item, declared) ? [] : [`${at}.${key} is ${JSON.stringify(item)}, which is no ${declared}`];
    });
  }

  /** What a deserializer does with a key. The same few are asked for thousands of times. */
  #property(reader: string, type: string | undefined, key: string): Property {
    const name = `${reader} ${type} ${key}`;
    if (!this.#properties.has(name)) {
      const source = this.#readers.get(reader)!;
      const read = `item\\["${key.replaceAll(/\W/g, '_')}"\\]`;
      const isKnown = new RegExp(read).test(source);
      const field = new RegExp(`(\\w+): !?(?:new Date\\()?${read}`).exec(source)?.[1] ?? key;
      this.#properties.set(name, {
        isKnown,
        inner: new RegExp(`(\\w+Deserializer\\w*)\\(${read}`).exec(source)?.[1],
        declared: isKnown ? this.#typeOf(type, field) : undefined,
      });
    }
    return this.#properties.get(name)!;
  }

  #typeOf(type: string | undefined, field: string): string | undefined {
    const { parent, body } = this.#interfaces.get(type!) ?? {};
    if (body === undefined) return undefined;
    return new RegExp(`^ {4}(?:readonly )?${field}\\??: (.*?);?$`, 'm').exec(body)?.[1] ?? this.#typeOf(parent, field);
  }

  #fits(value: any, type: string): boolean {
    if (value === null || isExpression(value) || ['any', 'unknown'].includes(type)) return true;
    // The spec deprecates its list of sizes, which lacks all recent ones.
    if (type === 'VirtualMachineSizeTypes') return typeof value === 'string';
    if (type.endsWith('[]')) return Array.isArray(value) && value.every((it) => this.#fits(it, type.slice(0, -2)));
    const inner = /^Record<string, (.*)>$/.exec(type)?.[1];
    if (inner) return typeof value === 'object' && Object.values(value).every((it) => this.#fits(it, inner));
    if (type === 'Date') return typeof value === 'string' && !Number.isNaN(Date.parse(value));
    if (type.startsWith('"')) return type.includes(JSON.stringify(value));
    return this.#enums.get(type)?.includes(value) ?? typeof value === type;
  }
}
