const hooks = new Set<() => void>();

function runHooks(): void {
  for (const hook of [...hooks]) hook();
}

/** Turns a hook on or off. All clients share one listener, which is there only while some hook is on. */
export function atExit(hook: () => void, wanted: boolean): void {
  if (wanted === hooks.has(hook)) return;
  if (wanted) hooks.add(hook);
  else hooks.delete(hook);
  process.off("exit", runHooks);
  if (hooks.size > 0) process.on("exit", runHooks);
}
