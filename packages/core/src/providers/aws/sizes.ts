import { genericSizes, type GenericSize } from '../../model/template.ts';

const genericTypes: Record<GenericSize, string> = {
  small: 't3.small',
  medium: 't3.medium',
  large: 't3.large',
  xlarge: 't3.xlarge',
};

/** The instance type that a pool's `size` stands for. */
export function typeOf(size: string): string {
  const generic = genericSizes.find((name) => name === size);
  return generic ? genericTypes[generic] : size;
}

export function looksLikeType(text: string): boolean {
  return /^[a-z][a-z0-9-]*\.[a-z0-9][a-z0-9-]*$/.test(text);
}
