interface Waiting<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Does one piece of work for many callers. A caller who finds none under way for their key starts it at once. Those who
 * come meanwhile are served together by the next, so no work began before its callers came. `work` settles each item
 * apart, or throws for all of them.
 */
export function gathering<Source extends object, Item, Result>(
  work: (source: Source, key: string, items: Item[]) => Promise<PromiseSettledResult<Result>[]>,
): (source: Source, key: string, item: Item) => Promise<Result> {
  const queues = new WeakMap<Source, Map<string, Waiting<Item, Result>[]>>();

  async function drain(source: Source, key: string, queue: Waiting<Item, Result>[]): Promise<void> {
    while (queue.length > 0) {
      const group = queue.splice(0);
      const items = group.map(({ item }) => item);
      const results = await work(source, key, items).catch((reason) => items.map(() => failure(reason)));
      for (const [index, result] of results.entries()) {
        if (result.status === "fulfilled") group[index]?.resolve(result.value);
        else group[index]?.reject(result.reason);
      }
    }
    queues.get(source)?.delete(key);
  }

  return (source, key, item) =>
    new Promise((resolve, reject) => {
      const byKey = queues.get(source) ?? new Map<string, Waiting<Item, Result>[]>();
      const [queue, waiting] = [byKey.get(key), { item, resolve, reject }];
      if (queue) return void queue.push(waiting);
      const first = [waiting];
      queues.set(source, byKey.set(key, first));
      void drain(source, key, first);
    });
}

function failure(reason: unknown): PromiseRejectedResult {
  return { status: "rejected", reason };
}
