export { watchTunnels } from './watch/tunnel-feed.ts';
export type { HubTunnels, Tunnel } from './watch/tunnels.ts';
