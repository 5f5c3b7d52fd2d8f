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
