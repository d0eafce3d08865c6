import { quote } from 'shlex';
import type { Node } from '../model/node.ts';
import { graceSeconds } from './local-program.ts';

/** How long a command can outlast its connection: a beat, its grace, and a second for the network. */
export const lingerMs = (1 + graceSeconds + 1) * 1000;

/**
 * A script for `sh -s` that runs a user's command for a node, and prints the end of its output.
 *
 * Neither a closed SSH connection nor a killed runner signals the command. So the script prints a line end each second,
 * and ends its process group, which is its own under both sshd and `runLocally`, once nobody reads that.
 * The output goes by way of a file, so that a daemon that the command starts does not hold the connection open.
 */
export function scriptFor(command: string, cluster: string, node: Node): string {
  const variables = {
    MUSTER_CLUSTER: cluster,
    MUSTER_NODE: node.name,
    MUSTER_POOL: node.pool,
    MUSTER_PRIVATE_IP: node.privateIp ?? '',
    MUSTER_ID: node.id ?? '',
  };
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${quote(value)}`);
  return `{
file=$(mktemp) || exit 1
exec 5>"$file" 6<"$file"
rm -f "$file"
(
  trap '' PIPE TERM
  while echo; do sleep 1 >/dev/null; done
  kill -s TERM 0; sleep ${graceSeconds}; kill -s KILL 0
) 2>/dev/null &
watcher=$!
trap : TERM
${assignments.join(' ')} sh -c ${quote(command)} >&5 2>&5 5>&- 6<&-
code=$?
# If nobody is reading, the watcher is left to end the command's children.
echo || exit 1
tail -c 4000 <&6
kill -s KILL $watcher
# To ssh, 255 means that the connection failed.
exit $((code == 255 ? 254 : code))
} </dev/null
`;
}
