import { clientsFor } from './clients.ts';
import { defaultRegion, environmentFor } from './environment.ts';
import { leftovers, liveInstances } from './leftovers.ts';
import { startMoto } from './moto.ts';
import { type Layer, startProxy } from './proxy/proxy.ts';

export type TestAws = Awaited<ReturnType<typeof startAws>>;

/** An AWS of its own on loopback: moto, behind a proxy that mends it. Never connect to an address that it hands out. */
export async function startAws(layer?: Layer, { checksIam = true } = {}) {
  const moto = await startMoto();
  const proxy = await startProxy(moto.url, layer, checksIam);
  const clientsIn = (region?: string) => clientsFor(proxy.sideUrl, region);
  return {
    url: proxy.url,
    /** For calls that are not Muster's. */
    sideUrl: proxy.sideUrl,
    region: defaultRegion,
    /** To be laid over `process.env`. */
    env: environmentFor(proxy.url),
    /** `ec2`, `cloudformation` and `efs`. Their calls are not counted, and are never refused, lost or delayed. */
    ...clientsIn(),
    clientsIn,
    faults: proxy.faults,
    account: proxy.account,
    efsSwitches: proxy.efsSwitches,
    iam: proxy.iam,
    /** Every call to `url` since the last reset, the SDK's retries included. */
    calls: proxy.calls,
    count: (action: string) => proxy.calls.filter((call) => call.action === action).length,
    instances: (region?: string) => liveInstances(clientsIn(region)),
    leftovers: (region?: string) => leftovers(clientsIn(region)),
    /** Empties the cloud, and clears the faults and the calls. */
    reset: proxy.reset,
    /** Fails if the published IAM policies would have denied any call. */
    async stop() {
      proxy.stop();
      await moto.stop();
      proxy.iam.requireAllAllowed();
    },
  };
}
