export interface LineNote {
  /** From 1. In an array, the position. */
  line: number;
  /** The dotted path of the field, or "" for the whole record. */
  path: string;
  message: string;
}

/** The four counts add up to the records sent. */
export interface IngestReply {
  accepted: number;
  duplicates: number;
  skipped: number;
  rejected: number;
  errors: LineNote[];
  warnings: LineNote[];
}

/** A row of `GET /ingest-errors`, newest first. The same fault on several lines of one request is one row. */
export interface IngestErrorRow extends LineNote {
  at: string;
  /** `warning`: the record was stored all the same. */
  level: "error" | "warning";
  /** How many lines had it. `line` is the first. */
  lines: number;
  /** From the request's query. */
  session_id: string | null;
  runtime: string | null;
}
