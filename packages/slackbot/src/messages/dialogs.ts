import type { KnownBlock, ModalView } from '@slack/web-api';
import { label, type Message } from './markup.ts';

// A dialog's submission says nothing of the channel that it was opened from, so its metadata does.

export const dialogIds = { scale: 'scale', destroy: 'destroy' };
export const nameField = 'name';

export function metadataOf(text: string): { channel: string | null; subject: string } {
  const [channel, subject = ''] = text.split(' ');
  return { channel: channel || null, subject };
}

function dialog(title: string, channel: string | null, subject: string, blocks: KnownBlock[]): ModalView {
  return {
    type: 'modal',
    title: label(title),
    close: label('Close'),
    private_metadata: `${channel ?? ''} ${subject}`,
    blocks,
  };
}

export function messageDialog({ blocks }: Message, channel: string | null): ModalView {
  return dialog('Muster', channel, '', blocks);
}

export function destroyDialog(
  plan: KnownBlock[],
  { name, destroys }: { name: string; destroys: boolean },
  request: string,
  channel: string | null,
): ModalView {
  const verb = destroys ? 'Destroy' : 'Erase';
  const input: KnownBlock = {
    type: 'input',
    block_id: nameField,
    label: label(`Type ${name} to ${destroys ? 'destroy it' : 'erase this data'}`),
    element: { type: 'plain_text_input', action_id: nameField },
  };
  return {
    ...dialog(verb, channel, request, [...plan, input]),
    callback_id: dialogIds.destroy,
    submit: label(verb),
  };
}

/** Each field's action id is the count that it started with, so that only what the person changed is asked for. */
export function scaleDialog(
  cluster: string,
  pools: readonly { name: string; count: number; min: number; max: number | null }[],
  channel: string | null,
): ModalView {
  const inputs = pools.slice(0, 100).map(({ name, count, min, max }): KnownBlock => ({
    type: 'input',
    block_id: name,
    label: label(`Nodes in ${cluster}/${name}`),
    element: {
      type: 'number_input',
      action_id: String(count),
      is_decimal_allowed: false,
      initial_value: String(count),
      min_value: String(min),
      max_value: max?.toString(),
    },
  }));
  return {
    ...dialog('Scale a cluster', channel, cluster, inputs),
    callback_id: dialogIds.scale,
    submit: label('Show the plan'),
  };
}
