import * as z from 'zod';

/** How far a cluster's own operations have joined its gateway. Those of other members never write it. */
const linkSchema = z.object({
  /** Of a client. */
  hubId: z.string().optional(),
  /** The gateway machine that was last reached, its key and, of a hub, its `address:port`. */
  machineId: z.string().optional(),
  publicKey: z.string().optional(),
  endpoint: z.string().optional(),
  /** False from before a change of its tunnels until that is seen to work. */
  joined: z.boolean(),
});
export type Link = z.infer<typeof linkSchema>;

/** A laptop, or with `routes` a site's router. `address` is its own in the hub's `peerRange`. */
const guestSchema = z.object({
  name: z.string(),
  publicKey: z.string(),
  address: z.string(),
  routes: z.array(z.string()),
});
export type Guest = z.infer<typeof guestSchema>;

const vpnSchema = z.object({
  guests: z.array(guestSchema),
  /** Those that the gateway has not yet been seen to drop. */
  revoked: z.array(z.object({ name: z.string(), publicKey: z.string() })),
});

export const schemas = {
  record: {
    link: linkSchema.optional(),
    /** A hub's laptops and sites. */
    vpn: vpnSchema.optional(),
  },
  steps: [
    /** Brings a cluster's gateway, and its hub's, to what the store says of their members. */
    z.object({
      kind: z.literal('link'),
      /** Without, only the clouds' routes are set, and no node is dialled. */
      tunnels: z.boolean(),
      /** When the hub's clients are brought up to date too. `shared` is if they may reach each other. */
      tell: z.enum(['always', 'shared', 'never']),
      /** Whether the whole operation has failed if this does. */
      vital: z.boolean(),
      /** A cloud may carry a reboot out after it has answered, and so in the midst of this. */
      rebooted: z.boolean().optional(),
      /** The laptop or site whose config a success shows. */
      show: z.string().optional(),
    }),
    /** Takes a client off its hub, or drops what the store has noted for a hub that ends. */
    z.object({ kind: z.literal('unlink') }),
  ],
};

declare module '../../model/feature-schemas.ts' {
  interface SchemasByFeature {
    gateways: typeof schemas;
  }
}
