import * as z from 'zod';
import { listOf, matching, text } from '../../config/values.ts';
import type { Pool, Settings } from '../../model/template.ts';
import type { Keys } from '../definition.ts';
import { endpointLike } from '../endpoint.ts';

export const cloudKeys: Keys = {
  region: matching(/^[a-z]{2,4}(-[a-z]+)+-\d{1,2}$/, 'an AWS region', 'Write it like eu-west-1.'),
  profile: text.optional(),
  endpoint: endpointLike('http://127.0.0.1:5000').optional(),
};

export const poolKeys: Keys = {
  instance_profile: matching(
    /^(arn:[\w-]+:iam::\d{12}:instance-profile\/(\S+\/)?)?[\w+=,.@-]{1,128}$/,
    'an instance profile',
    "Write the profile's name or ARN, not its role's ARN.",
  ).optional(),
  security_groups: listOf(text).optional(),
};

const cloudSettingsSchema = z.object({
  region: z.string(),
  profile: z.string().optional(),
  endpoint: z.string().optional(),
});
export type CloudSettings = z.infer<typeof cloudSettingsSchema>;

export function readCloudSettings(settings: Settings): CloudSettings {
  return cloudSettingsSchema.parse(settings);
}

const poolSettingsSchema = z.object({
  instance_profile: z.string().optional(),
  security_groups: z.array(z.string()).default([]),
});

export function readPoolSettings(pool: Pool): z.infer<typeof poolSettingsSchema> {
  return poolSettingsSchema.parse(pool.settings);
}
