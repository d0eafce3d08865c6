import { MusterError } from '../../model/errors.ts';
import { hasMounts, hasSoftware } from '../../model/template.ts';
import { builtIn, playbookOf } from './built-in.ts';
import { requirePlaybook } from './check.ts';
import type { Play, Played } from './contract.ts';
import { inventoryOf, type Roster } from './inventory.ts';
import { runPlaybook } from './process.ts';
import { Results } from './results.ts';

export async function play({ occasion, cluster, nodes, fresh, reach, signal, report }: Play): Promise<Played> {
  const { template } = cluster;
  const mounting = builtIn('volumes.yml');
  const playbook = hasSoftware(template) ? playbookOf(template, occasion) : mounting;
  requirePlaybook(template, playbook);
  const wayTo: Roster['wayTo'] = (node) => ({ host: reach.hostOf(node), options: ['-F', reach.configFile] });
  const results = new Results(report);
  const { code, lastWords } = await runPlaybook({
    template,
    playbook,
    prelude: hasMounts(template) && hasSoftware(template) ? mounting : undefined,
    inventory: inventoryOf({ cluster, nodes, fresh, wayTo }),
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
    `ansible-playbook ${how}${lastWords ? `:\n${lastWords}` : '.'}\nThe nodes are running. Mend the cause, and run \`muster setup ${cluster.name}\`.`,
  );
}
