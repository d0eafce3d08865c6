import { type Config, formatProblem, type Problem } from '../../model/config.ts';
import type { Report } from './report.ts';

type Findings = Pick<Config, 'problems' | 'warnings'>;

/** Templates that share a section share its warnings, which are said once. */
function distinct(warnings: readonly Problem[]): Problem[] {
  return [...new Map(warnings.map((warning) => [formatProblem(warning), warning])).values()];
}

/** The warnings come first, so that the problems are what stays on the screen. */
export function findingsOf({ problems, warnings }: Findings): string[] {
  const warned = distinct(warnings).map((warning) => ({ ...warning, message: `warning: ${warning.message}` }));
  return [...warned, ...problems].map(formatProblem);
}

export function findingsJson({ problems, warnings }: Findings): object {
  const json = ({ file, line, path, message }: Problem): object => ({ file, line, key: path.join('.'), message });
  return { problems: problems.map(json), warnings: distinct(warnings).map(json) };
}

/** Done in part if some templates were dropped, and invalid if all were. */
export function outcomeOf({ templates, problems }: Config): Report['outcome'] {
  if (templates.length === 0 && problems.length > 0) return 'invalid';
  return problems.some(({ path }) => path[0] === 'templates') ? 'partial' : 'done';
}
