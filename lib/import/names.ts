/** What rotation and compression add to a name: `.1`, `-20260101`, `.gz`. */
const ADDED = /([.-][\d-]+)?(\.gz)?$/i;

export const TAKEN_FROM_FOLDERS = ".jsonl, .ndjson or .json";

/** The name that a file had when it was written. */
export function originalName(name: string): string {
  return name.replace(ADDED, "");
}

/** Whether a file that was found in a folder is worth opening. macOS writes `._` files beside others, for metadata. */
export function mayHoldRecords(name: string): boolean {
  return /\.(jsonl|ndjson|json)$/i.test(originalName(name)) && !name.startsWith("._");
}

export function isWorthEntering(folderName: string): boolean {
  return folderName !== "node_modules" && folderName !== ".git";
}
