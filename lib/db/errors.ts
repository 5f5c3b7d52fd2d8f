/** The error at the bottom of a chain. Drizzle's wrapper quotes a query's parameters, which must not reach a log. */
export function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause !== undefined ? rootCause(error.cause) : error;
}

/** Postgres's SQLSTATE, or the code that the driver or the socket gave. */
export function errorCodeOf(error: unknown): string | undefined {
  const code = (rootCause(error) as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : undefined;
}

// Lost and refused connections; then SQLSTATEs for a connection fault, a lack of resources, a shutdown, a deadlock.
const AWAY =
  /^(CONNECT(ION)?_\w+|E(CONN\w+|PIPE|TIMEDOUT|NOENT|NOTFOUND|AI_AGAIN|(HOST|NET)UNREACH)|(08|53)...|57P0.|40P01)$/;

/** Whether the same request may well succeed later. */
export function isDatabaseAway(error: unknown): boolean {
  return AWAY.test(errorCodeOf(error) ?? "");
}
