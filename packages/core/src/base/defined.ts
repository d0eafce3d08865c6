/** For what is compared with its stored self, which has no keys that are undefined. */
export function defined<T extends object>(values: T): Partial<T> {
  const result: Partial<T> = { ...values };
  for (const key in result) if (result[key] === undefined) delete result[key];
  return result;
}
