import { genericSizes, type GenericSize } from '../../model/template.ts';

const genericTypes: Record<GenericSize, string> = {
  small: 'Standard_B2als_v2',
  medium: 'Standard_B2as_v2',
  large: 'Standard_D4s_v5',
  xlarge: 'Standard_D8s_v5',
};

/** The VM size that a pool's `size` stands for. */
export function typeOf(size: string): string {
  const generic = genericSizes.find((name) => name === size);
  return generic ? genericTypes[generic] : size;
}

export function looksLikeType(text: string): boolean {
  return /^(Standard|Basic)_[\w-]+$/i.test(text);
}
