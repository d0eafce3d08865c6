import assert from 'node:assert/strict';
import { test } from 'node:test';
import { watchTunnels } from '../../../packages/core/src/features/gateways/watch/tunnel-feed.ts';
import { textOf } from '../../../packages/core/src/engine/report/report.ts';
import { tunnelDetails, tunnelsInBrief } from '../../../packages/tui/src/dashboard/view/tunnels.ts';
import { Site } from '../gateways/site.ts';
import { eventually } from '../../support/sandbox.ts';

test('rows and details follow the tunnels, and say when the hub cannot be reached', async (t) => {
  const site = new Site(t);
  await site.must('up core', 'up a');
  const known: any = { hubs: [], now: site.session.clock.now() };
  const watch = watchTunnels(site.session).subscribe((hubs) => (known.hubs = hubs));
  t.after(() => watch.unsubscribe());
  const row = (cluster: string) => textOf(tunnelsInBrief(known, cluster)).trim();
  const details = (cluster: string) => tunnelDetails(known, cluster).map(textOf).join('\n');

  await eventually(() => assert.equal(row('core'), 'vpn 1/1 up'));
  assert.deepEqual([row('a'), row('other')], ['vpn <1m ago', '']);
  assert.match(details('core'), /^a +client +up +<1m ago/m);
  assert.match(details('a'), /^core +hub +up +<1m ago/m);

  site.configure({ fail: { north: 'gateway' } });
  await site.session.clock.sleep(30_000, new AbortController().signal);
  await eventually(() => assert.deepEqual([row('core'), row('a')], ['vpn unknown', 'vpn unknown']));
  assert.match(details('a'), /core +hub +unknown[^]*The hub core could not be reached\. .*does not answer/);
});
