import { elementsOf } from './size-limits.ts';

export type ButtonLabel = string | { text: string; block: RegExp };

/** The action that pressing a button sends. Slack makes up the ids that the bot left out. */
export function pressButton(blocks: any[], label: ButtonLabel) {
  const text = typeof label === 'string' ? label : label.text;
  const first = typeof label === 'string' ? 0 : blocks.findIndex((b) => JSON.stringify(b).search(label.block) >= 0);
  for (const block of first < 0 ? [] : blocks.slice(first)) {
    const button = elementsOf(block).find((element) => element.type === 'button' && element.text.text === text);
    if (button) return { action_id: 'unnamed', ...button, block_id: block.block_id ?? `b${blocks.indexOf(block)}` };
  }
  throw new Error(`There is no "${text}" button in ${JSON.stringify(blocks)}`);
}

function inputState(element: any, entered: string | number | undefined) {
  const { type, initial_value = null, initial_option = null } = element;
  if (type !== 'static_select' && type !== 'radio_buttons')
    return { type, value: entered === undefined ? initial_value : String(entered) || null };
  if (entered === undefined) return { type, selected_option: initial_option };
  const options: any[] = element.options ?? element.option_groups.flatMap((group: any) => group.options);
  const selected_option = options.find(({ value }) => value === String(entered));
  if (!selected_option) throw new Error(`There is no option "${entered}" in ${JSON.stringify(options)}`);
  return { type, selected_option };
}

/** A view's state once `entered` is filled in. Other inputs keep their initial values. */
export function fillInputs(view: any, entered: Record<string, string | number>) {
  const inputs: any[] = view.blocks.filter(({ type }: any) => type === 'input');
  const unknown = Object.keys(entered).find((id) => !inputs.some(({ block_id }) => block_id === id));
  if (unknown) throw new Error(`There is no input "${unknown}" in ${JSON.stringify(view.blocks)}`);
  const states = inputs.map(({ block_id, element }, index) => [
    block_id ?? `input${index}`,
    { [element.action_id ?? 'unnamed']: inputState(element, entered[block_id]) },
  ]);
  return { values: Object.fromEntries(states) };
}
