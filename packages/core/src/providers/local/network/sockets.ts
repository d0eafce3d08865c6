/** In a machine's folder: where its QEMU offers its network interface, and its own gateway, to the switch. */
export const sockets = { node: 'node.sock', gateway: 'gateway.sock' } as const;
