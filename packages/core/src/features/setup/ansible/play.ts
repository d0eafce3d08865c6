import { MusterError } from '../../../base/errors.ts';
import { builtIn, playbookOf } from '../../../config/built-in.ts';
import { hasMounts, hasSoftware } from '../../../model/template.ts';
import { asOptions, connectTimeout } from '../../../ssh/settings.ts';
import { concealer } from '../secret-vars.ts';
import { requirePlaybook } from './check.ts';
import type { Play, Played } from './contract.ts';
import { firewallPools } from './firewall.ts';
import { inventoryOf, retypedVars, type InventoryInput } from './inventory.ts';
import { commandOf, runPlaybook } from './process.ts';
import { Results } from './results.ts';

export async function play({
  occasion,
  cluster,
  nodes,
  fresh,
  only,
  secretValues = {},
  mounts,
  advice = `The nodes are running. Fix the cause, and run \`muster setup ${cluster.name}\`.`,
  reach,
  signal,
  report,
}: Play): Promise<Played> {
  const { template } = cluster;
  const mounting = builtIn('volumes.yml');
  const playbook = hasSoftware(template) ? playbookOf(template, occasion) : mounting;
  requirePlaybook(template, playbook);
  // Ansible puts a ConnectTimeout of its own on the command line, which would go before the file's.
  const options = ['-F', reach.configFile, ...asOptions(connectTimeout(template.access))];
  const routeTo: InventoryInput['routeTo'] = (node) => ({
    host: (template.setup?.elasticluster && reach.addressOf(node)) ?? reach.hostOf(node),
    options,
  });
  const conceal = concealer(secretValues);
  const results = new Results(report, conceal);
  const { code, outputTail } = await runPlaybook({
    template,
    playbook,
    preludes: [
      ...(firewallPools(cluster).length > 0 ? [builtIn('firewall.yml')] : []),
      ...(hasMounts(template) && hasSoftware(template) ? [mounting] : []),
    ],
    inventory: (output) => inventoryOf({ cluster, nodes, fresh, only, routeTo, secretValues, mounts, output }),
    ini: retypedVars({ cluster, nodes, only }),
    conceal,
    signal,
    hear: (line) => results.hear(line),
  });
  results.flush();
  const { changed, failures, ended } = results;
  // A playbook can clear its hosts' errors.
  if (code === 0 && ended) return { changed, failures: [] };
  if (code !== 0 && failures.length > 0) return { changed, failures };
  const how = code === 0 ? 'ended without running the playbook' : code === null ? 'was killed' : `ended with ${code}`;
  throw new MusterError(
    'invalid',
    `${commandOf(template)[0]} ${how}${outputTail ? `:\n${outputTail}` : '.'}\n${advice}`,
  );
}
