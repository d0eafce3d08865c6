/** The keys that cloud-init printed last. Others write to the console too, and a block with a torn key yields none. */
export function keysOnConsole(output: string): string[] {
  const [, ...blocks] = output.split('-----BEGIN SSH HOST KEY KEYS-----');
  const [block = '', after] = blocks.at(-1)?.split('-----END SSH HOST KEY KEYS-----') ?? [];
  if (after === undefined) return [];
  const keys = [...block.matchAll(/\b(ssh-(?:ed25519|rsa|dss)|ecdsa-sha2-nistp\d+)\b ?([A-Za-z0-9+/=]*)/g)];
  return keys.every(([, type = '', body = '']) => isWhole(type, body)) ? keys.map(([key]) => key) : [];
}

/** A key is its type and then its numbers, each after four bytes of length. */
function isWhole(type: string, body: string): boolean {
  const bytes = Buffer.from(body, 'base64');
  let [at, fields] = [0, 0];
  for (; at + 4 <= bytes.length; fields++) at += 4 + bytes.readUInt32BE(at);
  const due = type === 'ssh-ed25519' ? 2 : type === 'ssh-dss' ? 5 : 3;
  return at === bytes.length && fields === due && bytes.toString('latin1', 4, 4 + type.length) === type;
}
