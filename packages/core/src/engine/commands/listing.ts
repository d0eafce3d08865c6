import { type Fault, MusterError } from '../../base/errors.ts';
import { whyUnusable } from '../../model/config.ts';
import { paragraph } from '../report/layout.ts';
import type { Line } from '../report/report.ts';
import type { CommandSession } from '../session.ts';
import { findSites, type Site } from '../watch/survey.ts';
import type { Result } from './command.ts';

// What the commands share that list every cloud, and go on when one of them fails.

export type ListError = Fault & { cloud: string | null };

/** The sites, and an error for each record that cannot be read. An unusable config is refused only if there is no site. */
export function sitesToList(session: CommandSession): { sites: Site[]; errors: ListError[] } {
  const { sites, unreadable } = findSites(session);
  const unusable = whyUnusable(session.config());
  if (unusable !== null && sites.length === 0) throw new MusterError('config', unusable);
  return { sites, errors: unreadable.map((fault) => ({ cloud: null, ...fault })) };
}

export function withCloud({ cloud, message }: ListError): string {
  return cloud === null ? message : `${cloud}: ${message}`;
}

export function withCloudOnce(error: ListError): string {
  return error.message.startsWith(error.cloud ?? '') ? error.message : withCloud(error);
}

interface Found {
  json: object;
  lines: Line[];
  /** What is said in place of no lines, unless an error may have hidden some. */
  nothing: string;
  errors: ListError[];
  warnings: string[];
  anyListed: boolean;
}

export function listingResult({ json, lines, nothing, errors, warnings, anyListed }: Found): Result {
  const isWhole = errors.length === 0;
  return {
    kind: 'report',
    report: {
      json: { ...json, errors },
      lines: lines.length === 0 && isWhole ? paragraph(nothing) : lines,
      warnings,
      outcome: isWhole ? 'done' : anyListed ? 'partial' : 'failed',
    },
  };
}
