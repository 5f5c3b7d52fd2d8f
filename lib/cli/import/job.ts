import type { Channel } from "@/lib/import/deliver";
import type { Defaults } from "@/lib/sources/source";
import type { Output } from "./output";

export const STDIN = "-";

/** What all the files of one import share. */
export interface Job {
  defaults: Defaults;
  channel: Channel;
  output: Output;
}
