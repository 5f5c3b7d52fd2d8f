/** An error reply (RFC 9457). */
export interface Problem {
  type: string;
  title: string;
  status: number;
  /** The cause, and the fix. */
  detail: string;
}
