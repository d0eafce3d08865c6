import type { ReportedStep } from '../events.ts';
import type { OpenStackSession } from '../session.ts';

interface RuleChange {
  groupId: string;
  description: string;
  /** Each lets IPv4 traffic in. */
  add?: object[];
  drop?: { id: string }[];
}

/** Adds before it deletes, so that what both allow is never shut out. */
export async function changeRules(session: OpenStackSession, step: ReportedStep, change: RuleChange): Promise<void> {
  const { groupId, description, add = [], drop = [] } = change;
  if (add.length + drop.length === 0) return;
  const common = { security_group_id: groupId, description, direction: 'ingress', ethertype: 'IPv4' };
  const body = { security_group_rules: add.map((rule) => ({ ...rule, ...common })) };
  await step('security group rules', async () => {
    if (add.length > 0) await session.send({ service: 'network', method: 'POST', path: '/security-group-rules', body });
    for (const { id } of drop) await session.delete('network', `/security-group-rules/${encodeURIComponent(id)}`);
  });
}
