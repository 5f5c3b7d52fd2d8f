import { randomUUID } from "node:crypto";
import type { DispatchOptions } from "./types";

export function inherit(outer: DispatchOptions, inner: DispatchOptions): DispatchOptions {
  return {
    session: inner.session ?? outer.session,
    runtime: inner.runtime ?? outer.runtime,
    purpose: inner.purpose ?? outer.purpose,
    policy: inner.policy ?? outer.policy,
    tags: { ...outer.tags, ...inner.tags },
  };
}

/** The fields that receipts and events share. The id is what makes sending again safe. */
export function identified({ session, runtime, tags }: DispatchOptions) {
  return { id: randomUUID(), session_id: session, runtime, tags };
}
