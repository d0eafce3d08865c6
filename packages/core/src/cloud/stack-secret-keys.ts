import { isSecretKey } from '../model/secrets.ts';

/** Whether the value at this path of a template is a secret, given the names of its secret parameters. */
export function isSecretPlace(path: readonly string[], secretParameters: readonly string[]): boolean {
  const [section = '', name = '', field = ''] = path;
  if (/^parameters$/i.test(section) && /^default/i.test(field) && secretParameters.includes(name)) return true;
  const property = path.findLast((step) => !/^(\d+|Fn::(Sub|Join|Base64|If)|value|default(Value)?)$/i.test(step));
  return path.includes('protectedSettings') || isSecretKey(property ?? '');
}
