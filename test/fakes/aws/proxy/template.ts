import { isMap, isScalar, isSeq, parseDocument } from 'yaml';

/** A template as data. It shares no code with Muster's own reader, so that the two can disagree. */
export function readTemplate(body: string): any {
  const document = parseDocument(body, { logLevel: 'silent' });
  if (document.errors.length > 0) throw new Error('Template format error: YAML not well-formed.');
  const plain = (node: any): unknown => {
    let value: unknown = isScalar(node) ? node.value : null;
    if (isSeq(node)) value = node.items.map(plain);
    if (isMap(node)) value = Object.fromEntries(node.items.map((pair) => [plain(pair.key), plain(pair.value)]));
    const name = /^!(\w+)$/.exec(node?.tag ?? '')?.[1];
    return name ? { [name === 'Ref' ? name : `Fn::${name}`]: value } : value;
  };
  const template: any = { Parameters: {}, Outputs: {}, ...(plain(document.contents) as object) };
  if (Object.keys(template.Resources ?? {}).length === 0)
    throw new Error('Template format error: At least one Resources member must be defined.');
  const odd = Object.keys({ ...template.Resources, ...template.Outputs }).find((name) => !/^[a-z0-9]+$/i.test(name));
  if (odd) throw new Error(`Template format error: Resource name ${odd} is non alphanumeric.`);
  return template;
}

export function capabilitiesOf(template: any): { needed: string[]; types: string[] } {
  const iam = Object.values<any>(template.Resources).filter(({ Type }) => Type.startsWith('AWS::IAM::'));
  const named = iam.some(({ Properties = {} }) => Properties.RoleName ?? Properties.UserName ?? Properties.GroupName);
  return {
    needed: [
      ...(iam.length > 0 ? [named ? 'CAPABILITY_NAMED_IAM' : 'CAPABILITY_IAM'] : []),
      ...(template.Transform ? ['CAPABILITY_AUTO_EXPAND'] : []),
    ],
    types: [...new Set(iam.map(({ Type }) => Type))],
  };
}

/** The value of every parameter. */
export function bindParameters(template: any, given: Record<string, string>): Record<string, string> {
  const unknown = Object.keys(given).filter((name) => !(name in template.Parameters));
  if (unknown.length > 0) throw new Error(`Parameters: [${unknown.join(', ')}] do not exist in the template`);
  return Object.fromEntries(
    Object.entries<any>(template.Parameters).map(([name, { Default, AllowedValues }]) => {
      const value = given[name] ?? Default;
      if (value === undefined) throw new Error(`Parameters: [${name}] must have values`);
      if (AllowedValues && !AllowedValues.includes(value))
        throw new Error(`Parameter '${name}' must be one of AllowedValues`);
      return [name, String(value)];
    }),
  );
}

/** The names of the resources, each after those that it refers to. */
export function inOrder({ Resources }: any): string[] {
  const order = new Set<string>();
  const visit = (name: string) => {
    if (order.has(name)) return;
    const text = JSON.stringify(Resources[name].Properties ?? {});
    const named = [...text.matchAll(/(?:"Ref":"|"Fn::GetAtt":\[?"|\$\{)(\w+)/g)].map(([, other]) => other);
    for (const other of [...named, ...[Resources[name].DependsOn ?? []].flat()]) if (other in Resources) visit(other);
    order.add(name);
  };
  Object.keys(Resources).forEach(visit);
  return [...order];
}

export interface Scope {
  template: any;
  region: string;
  /** The value of `Name` or `Name.Attribute`. */
  lookUp(name: string): unknown;
  importValue(name: string): string;
}

export function evaluate(part: any, scope: Scope): any {
  if (Array.isArray(part)) return part.map((item) => evaluate(item, scope));
  if (typeof part !== 'object' || part === null) return part;
  const entries = Object.entries(part).map(([key, value]) => [key, evaluate(value, scope)]);
  const [name, argument] = entries[0] ?? [];
  if (entries.length !== 1 || !/^(Ref$|Fn::)/.test(name)) return Object.fromEntries(entries);
  const functions: Record<string, () => unknown> = {
    Ref: () => scope.lookUp(argument),
    'Fn::GetAtt': () => scope.lookUp([argument].flat().join('.')),
    'Fn::Sub': () => argument.replace(/\$\{([^!}]+)\}/g, (_: string, key: string) => scope.lookUp(key)),
    'Fn::Join': () => argument[1].join(argument[0]),
    'Fn::Select': () => argument[1][argument[0]],
    'Fn::GetAZs': () => ['a', 'b', 'c'].map((zone) => scope.region + zone),
    'Fn::FindInMap': () => scope.template.Mappings[argument[0]][argument[1]][argument[2]],
    'Fn::Base64': () => Buffer.from(argument).toString('base64'),
    'Fn::ImportValue': () => scope.importValue(argument),
  };
  if (!functions[name]) throw new Error(`The test cloud does not know ${name}.`);
  return functions[name]();
}
