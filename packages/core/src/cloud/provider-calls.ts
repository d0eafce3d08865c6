import type { Attempt } from './attempt.ts';
import type { Provider } from './contract.ts';
import type { Roll } from './machine-cache.ts';

/** The calls that fail by throwing. Those on machines answer with outcomes instead. */
type Calls = Pick<
  Provider,
  'identify' | 'now' | 'resolve' | 'machines' | 'networks' | 'recall' | 'prepare' | 'tearDown'
>;

/** Each of them as a cloud writes it, with its session first. */
type BareCalls<Session> = {
  [Name in keyof Calls]: (session: Session, ...args: Parameters<Calls[Name]>) => ReturnType<Calls[Name]>;
};

interface Particulars {
  /** Is told of every listing of a cluster, on a cloud that checks its calls against that. */
  roll?: Roll;
  /** What `prepare` makes, such as "network and key". */
  prepared: string;
  /** What `recall` reads, such as "stack". */
  recalled: string;
}

/** A cloud's bare calls as the contract has them: a failure says what was being done, and an ended watch gives its reason. */
export function explained<Session extends { attempt: Attempt }>(
  session: Session,
  calls: BareCalls<Session>,
  { roll, prepared, recalled }: Particulars,
): Calls & Pick<Provider, 'remember'> {
  const { attempt } = session;
  return {
    identify: () => attempt('check the credentials', calls.identify(session)),
    now: () => attempt("read the cloud's time", calls.now(session)),
    resolve: (template) => attempt(`check ${template.name}`, calls.resolve(session, template)),
    async machines(cluster) {
      const machines = await attempt('list the nodes', calls.machines(session, cluster));
      if (cluster) roll?.remember(cluster, machines);
      return machines;
    },
    remember: (cluster, machines) => roll?.remember(cluster, machines),
    networks: (cluster) => attempt('list the networks', calls.networks(session, cluster)),
    recall: (clusterId) => attempt(`read the cluster's ${recalled}`, calls.recall(session, clusterId)),
    prepare: (cluster, watch) =>
      attempt(`make the ${prepared} of ${cluster.name}`, calls.prepare(session, cluster, watch), watch),
    tearDown: (cluster, watch) =>
      attempt(`delete the ${prepared} of ${cluster.name}`, calls.tearDown(session, cluster, watch), watch),
  };
}
