import { type AccessRule, permissions, type SlackConfig } from '../model/config.ts';
import type { Section } from './section.ts';
import { listOf, matching, oneOf } from './values.ts';

const channelId = matching(
  /^[CG][A-Z0-9]{2,}$/,
  'a channel id',
  "Copy it from the channel's details; it looks like C0123ABCD.",
);
const userId = matching(
  /^[UW][A-Z0-9]{2,}$/,
  'a member id',
  "Copy it from the person's profile; it looks like U0123ABCD.",
);
const clusterPattern = matching(/^[\w*-]{1,60}$/, 'a cluster name or pattern', 'Write a name such as lab, or "lab-*".');

/** A faulty rule is dropped whole, so that a slip never grants more than was meant. */
export function readSlack(section: Section): SlackConfig {
  const slack = { channel: section.optional('channel', channelId) ?? null, access: section.list('access', readRule) };
  section.close();
  return slack;
}

function readRule(section: Section): AccessRule | undefined {
  const users = section.required('users', listOf(userId), '[U0123ABCD]');
  const clusters = section.required('clusters', listOf(clusterPattern), '["*"]');
  const can = section.required('can', listOf(oneOf('a permission', permissions)), '[view]');
  section.close();
  return users && clusters && can && { users, clusters, can };
}
