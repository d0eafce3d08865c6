import type { Billable, Money } from '../../../model/money.ts';

/** By size: its vCPUs, and the share of them that its price covers. */
const baselines: Record<string, [vcpus: number, share: number] | undefined> = {
  nano: [2, 0.05],
  micro: [2, 0.1],
  small: [2, 0.2],
  medium: [2, 0.2],
  large: [2, 0.3],
  xlarge: [4, 0.4],
  '2xlarge': [8, 0.4],
};

/** T3, T3a and T4g start in unlimited mode, which bills each vCPU-hour over the baseline. T2 is throttled instead. */
export function creditsAtFullLoad(billable: Billable): Money | null {
  if (billable.kind !== 'machine') return null;
  const [, family, size = ''] = /^(t3a?|t4g)\.(\w+)$/.exec(billable.type) ?? [];
  const [vcpus, share] = baselines[size] ?? [0, 0];
  const rate = billable.windows ? 0.096 : family === 't4g' ? 0.04 : 0.05;
  return vcpus > 0 ? { amount: vcpus * (1 - share) * rate, currency: 'USD' } : null;
}
