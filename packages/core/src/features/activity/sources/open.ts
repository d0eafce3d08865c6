import { type Fault, MusterError, toFault } from '../../../base/errors.ts';
import type { Connector } from '../../../engine/connections.ts';
import type { Session } from '../../../engine/session.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Node } from '../../../model/node.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { readWorkload } from '../../jobs/index.ts';
import type { Occasion, Source } from './contract.ts';
import { unagreedKubeconfig } from './kubeconfig.ts';
import { simulatedSource } from './simulated.ts';
import { SshSource } from './ssh.ts';

export function isSimulated({ cloud }: Cluster): boolean {
  return definitionOf(cloud.provider).simulated;
}

/** Nothing is dialled until it is used. */
export function openSource(session: Session, cluster: Cluster, nodes: readonly Node[], occasion: Occasion): Source {
  if (isSimulated(cluster)) return simulatedSource(session, cluster, nodes);
  if (occasion === 'asked') return new SshSource(session, cluster, nodes, occasion);
  // A misspelt `off` must not let logins go on.
  if (!['', 'on'].includes(process.env.MUSTER_BACKGROUND_LOGINS ?? '')) return refusingSource(session, cluster, nodes);
  const source = new SshSource(session, cluster, nodes, occasion);
  const fault = unagreedKubeconfig(session, cluster);
  return fault ? withoutWorkload(source, fault) : source;
}

function withoutWorkload(source: SshSource, fault: Fault): Source {
  return {
    get isSpent(): boolean {
      return source.isSpent;
    },
    workload: async () => ({ fault }),
    read: (nodes, options) => source.read(nodes, options),
    outage: (round) => source.outage(round),
    close: () => source.close(),
  };
}

function refusingSource(session: Session, cluster: Cluster, nodes: readonly Node[]): Source {
  const refusal = new MusterError('refused', 'It is not read, since MUSTER_BACKGROUND_LOGINS is off.');
  const refuse = (): Promise<never> => Promise.reject(refusal);
  const connector: Connector = () => (_, work) => work({ reach: refuse, scheduler: refuse });
  return {
    workload: () => readWorkload({ ...session, connector: session.connector ?? connector }, cluster, nodes),
    read: async (chosen) =>
      chosen.map(({ name }) => ({ node: name, asOf: session.clock.now(), fault: toFault(refusal), isSilent: false })),
    close: async () => undefined,
  };
}
