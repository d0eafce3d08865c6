import '../../support/background-logins.ts';
import { makeCertificate } from './arm/certificate.ts';
import { azureEnvironmentFor } from './arm/environment.ts';
import { AzureFaults } from './arm/faults.ts';
import { startFront } from './arm/front.ts';
import { principal } from './arm/identity.ts';
import { types } from './arm/kind.ts';
import { view } from './arm/lifecycle.ts';
import { callOf, dispatch } from './arm/router.ts';
import { startStorage } from './arm/uploads.ts';
import { locations, subscriptions, tenant, World } from './arm/world.ts';

export type TestAzure = Awaited<ReturnType<typeof startAzure>>;

/** An Azure of its own on loopback, which this process trusts. Never connect to an address that it hands out. */
export async function startAzure() {
  const faults = new AzureFaults();
  const { cert, key, file, remove } = makeCertificate();
  const storage = await startStorage({ cert, key }, () => world);
  let world: World = new World(faults, storage.url);
  const { url, calls, stop } = await startFront({ cert, key }, () => world);
  const [[subscription, otherSubscription], [location]] = [subscriptions, locations];

  function resources(type?: string) {
    world.agenda.advance();
    return world.list('', type).map((resource) => structuredClone(view(world, resource)));
  }

  return {
    url,
    subscription,
    otherSubscription,
    location,
    /** For another stand-in that the same processes must trust. */
    tls: { cert, key },
    /** Those of a cloud in the config. */
    settings: { subscription, location, endpoint: url, authority: url },
    /** To be laid over `process.env`. */
    env: {
      ...azureEnvironmentFor(url),
      AZURE_TENANT_ID: tenant,
      AZURE_CLIENT_ID: principal.id,
      AZURE_CLIENT_SECRET: principal.secret,
      NODE_EXTRA_CA_CERTS: file,
      // A call for any other host goes to a port on loopback that answers nothing.
      HTTPS_PROXY: 'http://127.0.0.1:9',
      NO_PROXY: '127.0.0.1',
    },
    faults,
    /** Every call to `url` since the last reset, retries included. */
    calls,
    count: (action: string) => calls.filter((call) => call.action === action).length,
    /**
     * A call from the side, which is not counted and meets no fault of the wire. It throws a refusal, and finishes all
     * work under way. A path that starts with `/resourceGroups` is in the first subscription.
     */
    send(method: string, path: string, body?: unknown) {
      const target = new URL(path.replace(/^(?=\/resourceGroups)/i, `/subscriptions/${subscription}`), url);
      target.searchParams.set('api-version', '2024-03-01');
      const reply = dispatch(world, callOf(method, target, {}, body));
      world.agenda.finish();
      return structuredClone(reply.body);
    },
    resources,
    /** Each with its power state, and with the password and data that Azure never shows. */
    machines: () =>
      resources(types.machine).map((machine) => {
        const { power, secrets } = world.notes(machine.id);
        return { ...machine, power, secrets };
      }),
    /** Sets what a machine's statuses say: its power, and the code that an operation failed with, an hour from now. */
    setCondition(id: string, power: string | undefined, code?: string) {
      world.get(id).properties.provisioningState = code ? 'Failed' : 'Succeeded';
      const changedTime = new Date(Date.now() + 3_600_000).toISOString();
      Object.assign(world.notes(id), { power, changedTime, failure: code && { code, message: 'It went wrong.' } });
    },
    writeConsole: (id: string, text: string) => void (world.notes(id).console = text),
    /** Each write to the disk that an image was made from, in the disk's order. */
    pagesOf: (id: string) =>
      [...(world.notes(id).pages as Map<number, Buffer>)]
        .map(([offset, data]) => ({ offset, data }))
        .toSorted((a, b) => a.offset - b.offset),
    /** The id of everything in both subscriptions, groups and deployments included. */
    leftovers: async () => resources().map(({ id }) => id),
    /** Empties the cloud, and clears the faults and the calls. */
    reset() {
      faults.clear();
      calls.length = 0;
      world = new World(faults, storage.url);
    },
    stop() {
      stop();
      storage.stop();
      remove();
    },
  };
}
