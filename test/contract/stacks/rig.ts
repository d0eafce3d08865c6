/** What `stackSuite` needs of a cloud. It runs one story after another, and each must leave the cloud empty. */
export interface StackRig {
  /** The cloud's keys in the config, in flow style, such as `provider: aws, region: eu-west-1`. */
  cloud: string;
  /** Laid over the environment of `muster`. */
  env: Record<string, string>;
  /** The path of a template that needs no parameter, and has the output `subnetID`. */
  network: string;
  /**
   * The path of a template with the placeholder `%subnetID%`, the native parameter `size`, and the secret one
   * `adminPassword`, none with a default. It makes three machines of that size, which its outputs name `login`, `node01`
   * and `node02` (`…TAGID`). The last two are in the group `nodes` (`…TAGgroups`).
   */
  machines: string;
  /** Two values for `size`. */
  sizes: [string, string];
  /** The machines that exist, as seen from the side. `running` is false once one is stopped or stopping. */
  liveMachines(): Promise<{ size: string; running: boolean }[]>;
  /** The next deployment fails at a machine, and the cloud gives this reason. */
  failNext(reason: string): void;
  /** While held, a deployment begins but does not end. */
  hold(held: boolean): void;
  /** Whatever a new account would not have. */
  leftovers(): Promise<string[]>;
}

export type StackTemplates = Pick<StackRig, 'network' | 'machines' | 'sizes' | 'failNext'>;
