import { XMLBuilder, XMLParser } from 'fast-xml-parser';
import { randomUUID } from 'node:crypto';
import { type IncomingMessage, request as send } from 'node:http';
import { readEfsCall } from './efs-wire.ts';
import { readS3Call } from './user-stack-s3-wire.ts';

export interface Call {
  /** As IAM spells it: `ec2`, `cloudformation`, `ebs`, `sts` or `ssm`. */
  service: string;
  region: string;
  action: string;
  /** As they are on the wire, such as `InstanceId.1`. */
  params: Record<string, string>;
  headers: Record<string, string>;
  /** Of a call to EFS or the EBS direct API, which have paths and other bodies than forms. */
  rest?: { method: string; path: string; body: Buffer<ArrayBuffer> };
}

export interface Reply {
  status: number;
  type: string;
  body: string;
  /** In place of `body` on the wire. */
  bytes?: Buffer;
  headers?: Record<string, string>;
}

export type Forward = (call: Call) => Promise<Reply>;

// SSM speaks JSON and names the action in a header. The others take a form and answer in XML.
const isJson = (call: Pick<Call, 'headers'>) => 'x-amz-target' in call.headers;

const directActions: [action: string, pattern: RegExp][] = [
  ['StartSnapshot', /^POST \/snapshots$/],
  ['CompleteSnapshot', /^POST \/snapshots\/completion\/(?<SnapshotId>[^/]+)$/],
  ['PutSnapshotBlock', /^PUT \/snapshots\/(?<SnapshotId>[^/]+)\/blocks\/(?<BlockIndex>[^/]+)$/],
  ['GetSnapshotBlock', /^GET \/snapshots\/(?<SnapshotId>[^/]+)\/blocks\/(?<BlockIndex>\d+)/],
  ['ListSnapshotBlocks', /^GET \/snapshots\/(?<SnapshotId>[^/]+)\/blocks/],
];

export async function readCall(request: IncomingMessage): Promise<Call> {
  const kept = Object.keys(request.headers).filter((name) =>
    /^(authorization|content-type|x-amz-(target|checksum.*|data-length|changedblockscount))$/.test(name),
  );
  const headers = Object.fromEntries(kept.map((name) => [name, String(request.headers[name])]));
  const [, region = '', service = ''] =
    /Credential=[^/]*\/\d+\/([^/]+)\/([^/]+)/.exec(headers.authorization ?? '') ?? [];
  const bytes = Buffer.concat(await request.toArray());
  if (service === 's3') return { service, region, headers, ...readS3Call(request, bytes) };
  const rest = { method: request.method!, path: request.url!, body: bytes };
  if (service === 'elasticfilesystem') return { service, region, headers, ...readEfsCall(rest) };
  if (service === 'ebs') {
    const line = `${rest.method} ${rest.path}`;
    const [action, pattern] = directActions.find(([, each]) => each.test(line))!;
    return { service, region, action, params: { ...pattern.exec(line)!.groups }, headers, rest };
  }
  const body = bytes.toString();
  const params = isJson({ headers }) ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body));
  const action = headers['x-amz-target']?.split('.')[1] ?? params.Action;
  // Under a name of its own, a dry run is not counted or mended as the real call, and does not meet its faults.
  return { service, region, action: params.DryRun === 'true' ? `DryRun${action}` : action, params, headers };
}

/** By Node's own client, since `fetch` would cost more than moto's answer. */
export function forwardTo(url: string): Forward {
  return async (call) => {
    const { method, path, body } = call.rest ?? {
      method: 'POST',
      path: '/',
      body: isJson(call) ? JSON.stringify(call.params) : new URLSearchParams(call.params).toString(),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      send(url + path, { method, headers: call.headers }, resolve)
        .on('error', reject)
        .end(method === 'GET' ? undefined : body),
    );
    const bytes = Buffer.concat(await response.toArray());
    const type = response.headers['content-type'] ?? (call.rest ? 'application/json' : 'text/xml');
    const reply = { status: response.statusCode!, type, body: bytes.toString() };
    if (!call.rest) return reply;
    const own = Object.keys(response.headers).filter((name) => name.startsWith('x-amz-'));
    return { ...reply, bytes, headers: Object.fromEntries(own.map((name) => [name, String(response.headers[name])])) };
  };
}

/** The values of `InstanceId.1`, `InstanceId.2` and so on. */
export function listParam(call: Call, name: string): string[] {
  return Object.entries(call.params).flatMap(([key, value]) => (key.startsWith(`${name}.`) ? [value] : []));
}

const parser = new XMLParser({
  parseTagValue: false,
  ignoreDeclaration: true,
  isArray: (name) => name === 'item' || name === 'member',
});

export function parseXml(reply: Reply): any {
  return parser.parse(reply.body);
}

export function xmlReply(document: object, status = 200): Reply {
  return { status, type: 'text/xml', body: new XMLBuilder().build(document) };
}

export function jsonReply(document: object, status = 200): Reply {
  return { status, type: 'application/x-amz-json-1.1', body: JSON.stringify(document) };
}

export function errorReply(call: Call, Code: string, Message: string, status = 400): Reply {
  if (call.service === 's3') return xmlReply({ Error: { Code, Message } }, status);
  if (isJson(call) || call.rest) return jsonReply({ __type: Code, message: Message }, status);
  if (call.service === 'ec2')
    return xmlReply({ Response: { Errors: { Error: { Code, Message } }, RequestID: randomUUID() } }, status);
  return xmlReply({ ErrorResponse: { Error: { Code, Message }, RequestId: randomUUID() } }, status);
}
