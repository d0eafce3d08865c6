import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { wholePath } from '../../cloud/config/paths.ts';
import { text } from '../../cloud/config/values.ts';
import type { Keys } from '../../cloud/definition.ts';
import type { Settings } from '../../model/template.ts';

export const cloudKeys: Keys = {
  folder: wholePath.optional(),
  // The message does not repeat the value, which may hold a password.
  image_mirror: text
    .refine(
      (value) => /^https?:\/\/[^@?#\s]+$/.test(value) && URL.canParse(value),
      'Write a URL with no user, password or query, such as https://mirror.example.org/images.',
    )
    .optional(),
};

const settingsSchema = z.object({ folder: z.string().optional(), image_mirror: z.string().optional() });
export type LocalSettings = z.infer<typeof settingsSchema>;

export function readSettings(settings: Settings): LocalSettings {
  return settingsSchema.parse(settings);
}

/** Apart from the store, as a cloud is: disks are large and hold secrets, and they must outlast a lost store. */
export function folderOf(settings: Settings): string {
  return readSettings(settings).folder ?? join(homedir(), '.local', 'share', 'muster', 'local');
}
