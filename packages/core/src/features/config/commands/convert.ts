import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import { toYaml } from '../../../config/to-yaml.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { requireConfig } from '../../../engine/plan/preflight.ts';
import { findingsJson, findingsOf, outcomeOf } from '../../../engine/report/config.ts';
import { paragraph } from '../../../engine/report/layout.ts';
import { whyUnusable } from '../../../model/config.ts';

export const convert: Handler = async (session) => {
  const config = requireConfig(session);
  const unusable = whyUnusable(config);
  if (unusable !== null) throw new MusterError('config', unusable);
  if (!config.conversion)
    throw new MusterError('usage', `${config.file} is YAML already. Name an ElastiCluster config with --config.`);

  const { document, handovers } = config.conversion;
  const comments =
    handovers.length > 0 ? ['Secrets are left to the environment. Set:', ...handovers.map((line) => `  ${line}`)] : [];
  const yaml = comments.map((line) => `# ${printable(line)}\n`).join('') + toYaml(document);
  const report = {
    json: { yaml, ...findingsJson(config) },
    lines: paragraph(yaml.replace(/\n$/, '')),
    warnings: findingsOf(config),
    outcome: outcomeOf(config),
  };
  return { kind: 'report', report };
};
