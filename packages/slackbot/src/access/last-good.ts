import { type Config, formatProblem, messageOf, MusterError, whyUnusable } from '@muster/core';

/**
 * What makes a config unfit to take access rules from. A broken cloud or template is only dropped, but a template that
 * lost its own channel would have its threads shown to the wider one.
 */
function faultOf(config: Config): string | null {
  const problems = config.problems.filter(
    ({ path }) => path[0] !== 'clouds' && (path[0] !== 'templates' || path[2] === 'slack'),
  );
  return whyUnusable(config) ?? (problems.length > 0 ? problems.map(formatProblem).join('\n') : null);
}

/** Follows a config as it is edited, but never into a broken state. `tell` hears when it breaks and when it is fixed. */
export function lastGood(read: () => Config, tell: (news: string, details: string) => void): () => Config {
  let good = read();
  let fault = faultOf(good);
  if (fault !== null) throw new MusterError('config', fault);

  return () => {
    const before = fault;
    try {
      const config = read();
      fault = faultOf(config);
      if (fault === null) good = config;
    } catch (error) {
      fault = messageOf(error);
    }
    if (fault !== null && fault !== before) tell('The config is broken, so the last good rules stay in force.', fault);
    if (fault === null && before !== null) tell('The config is valid again, and its rules are in force.', '');
    return good;
  };
}
