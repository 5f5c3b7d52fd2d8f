import type { Part } from "./source";

/** The most links that a group takes in above a member. */
const MAX_LINKS = 2000;

/** A member's unbroken line of ancestors that are links, nearest first. `links` is keyed by `source/id`. */
export function linksAbove<Data>(member: Part<Data>, links: ReadonlyMap<string, Part<Data>>): Part<Data>[] {
  const parentOf = (part: Part<Data>) =>
    part.parentId === null ? undefined : links.get(`${part.source}/${part.parentId}`);
  const found = new Set<Part<Data>>();
  for (let link = parentOf(member); link && !found.has(link) && found.size < MAX_LINKS; link = parentOf(link)) {
    found.add(link);
  }
  return [...found];
}
