import { type AccessRule, permissions, type SlackConfig } from '../model/config.ts';
import type { Section } from './section.ts';
import { count, flag, listOf, matching, oneOf } from './values.ts';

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

const groupId = matching(
  /^S[A-Z0-9]{2,}$/,
  "a user group's id",
  "Copy it from the group's page; it looks like S0123ABCD.",
);
const workspaceId = matching(
  /^T[A-Z0-9]{2,}$/,
  "a workspace's id",
  'It looks like T0123ABCD, and `muster check` prints it.',
);

/** A faulty rule is dropped whole, so that a slip never grants more than was meant. */
export function readSlack(section: Section, templateChannels: SlackConfig['templateChannels']): SlackConfig {
  const workspace = section.optional('workspace', workspaceId) ?? null;
  const slack = {
    workspace,
    channel: section.optional('channel', channelId) ?? null,
    templateChannels,
    access: section.list('access', readRule),
  };
  section.close();
  return slack;
}

export function readTemplateChannel(section: Section): string | undefined {
  const channel = section.optional('channel', channelId);
  section.close();
  return channel;
}

function readRule(section: Section): AccessRule | undefined {
  const [users, groups, channels] = Object.entries({ users: userId, groups: groupId, channels: channelId }).map(
    ([key, id]) => {
      const ids = section.optional(key, listOf(id));
      // Left out, a key sets no limit. Emptied, it must not come to mean that.
      if (section.keys().includes(key) && (ids?.length === 0 || !section.has(key)))
        section.complain([key], 'This is empty. List some ids, or remove the key or the rule.');
      return ids;
    },
  );
  if (!['users', 'groups', 'channels'].some((key) => section.keys().includes(key)))
    section.missing('users', '[U0123ABCD]');
  const clusters = section.required('clusters', listOf(clusterPattern), '["*"]');
  const can = section.required('can', listOf(oneOf('a permission', permissions)), '[view]');
  const limits = {
    maxNodes: section.optional('max_nodes', count) ?? null,
    approval: section.optional('approval', flag) ?? false,
  };
  section.close();
  return (
    clusters && can && { users: users ?? [], groups: groups ?? [], channels: channels ?? [], clusters, can, ...limits }
  );
}
