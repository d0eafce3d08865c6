import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import tls from 'node:tls';

/** A certificate for 127.0.0.1 alone, which this process trusts from now on. Others are given `file`. */
export function makeCertificate() {
  const folder = mkdtempSync(join(tmpdir(), 'muster-azure-'));
  const [file, keyFile] = [join(folder, 'certificate.pem'), join(folder, 'key.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=muster-test';
  const rest = ['-addext', 'subjectAltName=IP:127.0.0.1', '-out', file, '-keyout', keyFile];
  execFileSync('openssl', [...request.split(' '), ...rest], { stdio: 'pipe' });
  const [cert, key] = [readFileSync(file, 'utf8'), readFileSync(keyFile, 'utf8')];
  rmSync(keyFile);
  trust(cert);
  return { cert, key, file, remove: () => rmSync(folder, { recursive: true, force: true }) };
}

const trusted: string[] = [];

/** Node reads NODE_EXTRA_CA_CERTS only as it starts, and version 20 has no call that adds to it later. */
function trust(cert: string): void {
  if (trusted.push(cert) > 1) return;
  const { connect } = tls;
  tls.connect = (options: any, ...rest: any[]) =>
    connect(options.host === '127.0.0.1' ? { ...options, ca: options.ca ?? trusted } : options, ...rest);
}
