import { appendFileSync } from 'node:fs';
import type { TestContext } from 'node:test';
import { perform } from '../../../packages/core/src/app/instant-session.ts';
import { grantsOf, sessionOf } from '../../../packages/slackbot/src/access/person.ts';
import { onlyMachines, openLab } from '../../support/instant-lab.ts';

/** An instant lab with access rules, each of which is Ada's unless it names others. */
export function labWithRules(t: TestContext, template: string, rules: string[], cloud = onlyMachines(), connector?) {
  const lab = openLab(t, template, cloud, connector);
  const setRules = (now: string[], edited = template) => {
    lab.configure(edited);
    const access = now.map((rule) => `{${/users|channels|groups/.test(rule) ? '' : 'users: [U0ADA], '}${rule}}`);
    appendFileSync(lab.session.locations.namedConfig!, `\nslack: {access: [${access.join()}]}\n`);
  };
  setRules(rules);
  const bot: any = { session: lab.session };
  const as = async (user = 'U0ADA', approver?: string, name?: string) => {
    const person = { user, name, channel: 'C0LAB' };
    const second = approver && { id: approver, grants: await grantsOf(bot, { user: approver, channel: 'C0LAB' }) };
    return sessionOf(bot, person, await grantsOf(bot, person), false, second || undefined);
  };
  return { ...lab, setRules, as, ada: async (line: string) => perform(await as(), line) };
}
