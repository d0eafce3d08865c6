/** Reads every page, or throws. A page can be empty and still have a successor. */
export async function collect<Page, Item>(
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => Item[] | undefined,
): Promise<Item[]> {
  const items: Item[][] = [];
  for await (const page of pages) items.push(itemsOf(page) ?? []);
  return items.flat();
}
