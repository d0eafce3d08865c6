const secretWord =
  /passw(or)?d|passphrase|secret(?!ar)|token(?!s|i[sz])|credential|connection_?string|(^|_)(pass|pwd|psk)(_|$)|(private|priv|access|api|account|auth|encryption|licen[cs]e|master|munge|shared|signing|storage)_?key(?!_?(vault|pair))/;

/** `SecretArn` and `disablePasswordAuthentication` speak of a secret, and hold none. */
const aboutOne =
  /(^|_)(arn|authentication|count|enabled|endpoint|expiry|file|id|length|name|path|policy|ttl|type|uri|url|version)s?$|public_?key/;

/** Whether a key's name says that its value is a secret. */
export function isSecretKey(key: string): boolean {
  const words = key
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[A-Za-z])(?=\d)|[^A-Za-z\d]+/g, '_')
    .toLowerCase();
  return secretWord.test(words) && !aboutOne.test(words);
}

/** Whether the value at this path of a template is a secret, given the names of its secret parameters. */
export function isSecretPlace(path: readonly string[], secretParameters: readonly string[]): boolean {
  const [section = '', name = '', field = ''] = path;
  if (/^parameters$/i.test(section) && /^default/i.test(field) && secretParameters.includes(name)) return true;
  const property = path.findLast((step) => !/^(\d+|Fn::(Sub|Join|Base64|If)|value|default(Value)?)$/i.test(step));
  return path.includes('protectedSettings') || isSecretKey(property ?? '');
}
