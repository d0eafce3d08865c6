import { plural } from '../../../base/wording.ts';
import { isSamePlace } from '../../../engine/clouds.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { requireAccountAllows } from '../../../engine/effects/account-limits.ts';
import { demandOfNew } from '../../../engine/effects/demand.ts';
import { newRecord } from '../../../engine/plan/new-record.ts';
import { preflight, requireConfig } from '../../../engine/plan/preflight.ts';
import { attempt, type Check } from '../../../engine/report/check.ts';
import { findingsJson, findingsOf } from '../../../engine/report/config.ts';
import { columns, span } from '../../../engine/report/layout.ts';
import type { Report } from '../../../engine/report/report.ts';
import type { CommandSession } from '../../../engine/session.ts';
import type { Wanted } from '../../../model/cluster.ts';
import { type Cloud, needsSetup, type Template } from '../../../model/template.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { checkSetup, notesOnUnreadVars, requireSafeSlurm } from '../../setup/index.ts';
import { settleSizes } from '../../sizes/index.ts';
import { checkStore } from '../../store/index.ts';

export const check: Handler = async (session) => {
  const config = requireConfig(session);
  const { file, clouds, problems } = config;
  const sound = problems.length === 0;
  const checks: Check[] = [
    {
      subject: 'config',
      ok: sound,
      kind: sound ? null : 'config',
      message: sound ? `${file}` : `${plural(problems.length, 'problem')} in ${file}`,
    },
    ...(
      await Promise.all([
        checkStore(session),
        ...clouds.map((cloud) => checkCloud(session, cloud)),
        session.moreChecks(session.config()),
      ])
    ).flat(),
  ];
  const rows = checks.flatMap(({ subject, ok, message }) =>
    message
      .split('\n')
      .map((line, index) =>
        index > 0 ? ['', '', line] : [ok ? span('ok', 'good') : span('FAIL', 'bad'), subject, line],
      ),
  );
  const invalid = checks.some(({ kind }) => kind === 'config' || kind === 'invalid');
  const report: Report = {
    json: { checks, ...findingsJson(config) },
    lines: columns(rows),
    warnings: findingsOf(config),
    outcome: invalid ? 'invalid' : checks.every(({ ok }) => ok) ? 'done' : 'failed',
  };
  return { kind: 'report', report };
};

function wantedOf({ pools }: Template): Wanted[] {
  return pools.flatMap(({ name: pool, count }) =>
    Array.from({ length: count }, (_, index) => ({ pool, number: index + 1 })),
  );
}

async function checkCloud(session: CommandSession, cloud: Cloud): Promise<Check[]> {
  const access = await attempt(`cloud ${cloud.name}`, async () => {
    const { account } = await session.clouds.survey(cloud);
    const { simulated, features, place } = definitionOf(cloud.provider);
    if (features.hostOnly) return `on this computer, in ${place(cloud.settings)}`;
    return simulated
      ? 'simulated: it needs no credentials, and nothing is billed'
      : `account ${account}, ${place(cloud.settings)}`;
  });
  if (!access.ok) return [access];
  const templates = session.config().templates.filter((template) => template.cloud === cloud.name);
  const checks = templates.map((written) =>
    attempt(`template ${written.name}`, async () => {
      const running = session.snapshot.clusters.get(written.name);
      const cluster = running && isSamePlace(running.cloud, cloud) ? running : undefined;
      const { template, notes: onSizes } = await settleSizes(session, cloud, written, { cluster });
      const { notes, ...checked } = await preflight(session, cloud, template);
      notes.unshift(...onSizes);
      const { resolution } = checked;
      // A cluster that is up has its share of the quotas already.
      if (!running) {
        const fresh = {
          ...newRecord(session, template.name, cloud, template),
          ...checked,
          wanted: wantedOf(template),
        };
        notes.push(...(await requireAccountAllows(session, cloud, () => [demandOfNew(fresh)])));
      }
      if (needsSetup(template)) {
        requireSafeSlurm(template);
        notes.push(...(await checkSetup(template, definitionOf(cloud.provider), session.config().secrets)));
      }
      notes.push(...notesOnUnreadVars(template));
      return [resolution.pools.map(({ name, types }) => `${name} on ${types.join(' or ')}`).join(', '), ...notes].join(
        '\n',
      );
    }),
  );
  return [access, ...(await Promise.all(checks))];
}
