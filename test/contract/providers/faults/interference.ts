import { MusterError } from '../../../../packages/core/src/base/errors.ts';
import { Clouds } from '../../../../packages/core/src/engine/clouds.ts';
import type { Provider } from '../../../../packages/core/src/cloud/contract.ts';
import type { When } from '../../../fakes/aws/proxy/faults.ts';

/** Stands in for one call to a provider. `proceed` makes the real one, with other arguments if it is given any. */
export type Interceptor = (proceed: (...args: any[]) => Promise<any>, args: any[], method: string) => unknown;

/** The lag that every cloud is taken to have. Few listings fit in it, so that waiting it out is cheap. */
export const lagMs = 60_000;

const capabilities = ['editing', 'volumes', 'filesystems', 'stacks', 'imaging'];

/** Opens real providers, with a test standing between them and their callers. */
export class Interference extends Clouds {
  #rules: { method: string; interceptor: Interceptor; skip: number; times: number }[] = [];

  /** `method` is one of the contract's, or `*`. Of the rules that are left for a call, the earliest takes it. */
  on(method: string, interceptor: Interceptor, { skip = 0, times = Infinity }: When = {}): void {
    this.#rules.push({ method, interceptor, skip, times });
  }

  /** Acts once, between the next such call and its reply. */
  after(method: string, act: (reply: any) => unknown): void {
    const interceptor: Interceptor = async (proceed) => {
      const reply = await proceed();
      await act(reply);
      return reply;
    };
    this.on(method, interceptor, { times: 1 });
  }

  clear(): void {
    this.#rules = [];
  }

  override async open(...args: Parameters<Clouds['open']>): Promise<Provider> {
    return this.#watched(await super.open(...args), '');
  }

  /** A capability's calls are named like `editing.resize`. */
  #watched(owner: any, prefix: string): any {
    return new Proxy(owner, {
      get: (_, key: string) => {
        if (key === 'traits' && prefix === '') return { ...owner.traits, lagMs, pollMs: lagMs / 4 };
        if (typeof owner[key] !== 'function') return owner[key];
        if (prefix === '' && capabilities.includes(key))
          return async () => this.#watched(await owner[key](), `${key}.`);
        return async (...given: any[]) => {
          const name = prefix + key;
          const proceed = (...other: any[]) => owner[key](...(other.length > 0 ? other : given));
          const rule = this.#rules.find(({ method, times }) => times > 0 && (method === '*' || method === name));
          if (!rule || rule.skip-- > 0) return proceed();
          rule.times--;
          return rule.interceptor(proceed, given, name);
        };
      },
    });
  }
}

/** Fails a call as the contract says: one on nodes with an outcome for each, and any other by throwing. */
export function failing(kind: MusterError['kind'], message: string, status = 'rejected'): Interceptor {
  return async (proceed, [, subjects], method) => {
    if (status === 'unknown') await proceed();
    if (!['launch', 'power', 'remove'].includes(method)) throw new MusterError(kind, message);
    return (subjects.numbers ?? subjects).map(() => ({ status, fault: { kind, message } }));
  };
}
