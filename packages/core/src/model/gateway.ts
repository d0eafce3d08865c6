import * as z from 'zod';

export const gatewayPool = 'gateway';

export const gatewaySchema = z.discriminatedUnion('role', [
  z.object({
    role: z.literal('hub'),
    /** The tunnels' UDP port. */
    port: z.int(),
    /** Whether clients, laptops and sites may reach each other through the hub. */
    clientToClient: z.boolean(),
    /** The range from which laptops and sites' routers get their addresses. */
    peerRange: z.string(),
  }),
  /** `hub` is a cluster's name. */
  z.object({ role: z.literal('client'), hub: z.string() }),
]);
export type Gateway = z.infer<typeof gatewaySchema>;
export type HubGateway = Extract<Gateway, { role: 'hub' }>;
