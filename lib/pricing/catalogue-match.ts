import { calcPrice, findProvider, type MatchLogic, type ModelInfo, type Provider } from "@pydantic/genai-prices";
import { undatedModel } from "@/lib/ledger/leg";
import type { Leg } from "@/lib/ledger/words";
import { levelled } from "./price";

export interface CatalogueEntry {
  provider: Provider;
  model: ModelInfo;
}

/** Names that clients use and the catalogue would miss, or take for another provider. */
const PROVIDER_IDS = new Map([
  ["x-ai", "x-ai"],
  ["azure-openai", "azure"],
  ["azure-ai-openai", "azure"],
  ["fireworks-ai", "fireworks"],
  ["togetherai", "together"],
]);

/** Providers that pass a request on at its maker's price. */
const PASS_THROUGH = new Set(["gateway"]);

/**
 * The catalogue's entry for a leg. A provider that the catalogue does not know gets none: the same model may cost
 * anything there. With no provider named, the model's maker is assumed.
 */
export function findEntry({ provider, model }: Leg): CatalogueEntry | null {
  if (model === null) return null;
  if (provider !== null && !PASS_THROUGH.has(levelled(provider))) {
    const seller = providerNamed(provider);
    return seller ? findAt(seller, model) : null;
  }
  const [prefix = "", ...rest] = model.split("/");
  const maker = (rest.length > 0 ? providerNamed(prefix) : undefined) ?? findProvider({ modelId: model.toLowerCase() });
  return maker ? findAt(maker, model) : null;
}

function providerNamed(name: string): Provider | undefined {
  return findProvider({ providerId: PROVIDER_IDS.get(levelled(name)) ?? name });
}

function findAt(provider: Provider, model: string): CatalogueEntry | null {
  const [prefix = "", ...rest] = model.split("/");
  const bare = rest.length > 0 && providerNamed(prefix)?.id === provider.id ? rest.join("/") : model;
  const spellings = [model, bare, undatedModel(bare)].flatMap((name) => [name, levelled(name)]);
  for (const spelling of new Set(spellings)) {
    const found = calcPrice({}, spelling, { provider });
    if (found && isKnownAs(found.model, spelling)) return { provider, model: found.model };
  }
  return findUndated(provider, bare);
}

/** Bedrock's entries match dated names only. An undated name takes one if it can mean no other. */
function findUndated(provider: Provider, name: string): CatalogueEntry | null {
  const wanted = levelled(name);
  const undated = (alias: string) => levelled(alias).replace(/-20\d{6}(-v\d+(:\d+)?)?$/, "");
  const [model, ...others] = provider.models.filter((entry) => namesIn(entry.match).some((n) => undated(n) === wanted));
  return model && others.length === 0 ? { provider, model } : null;
}

/** The catalogue matches by prefix, which would give `claude-sonnet-4-5-madeup` Sonnet's price. */
function isKnownAs(entry: ModelInfo, spelling: string): boolean {
  const wanted = stem(spelling);
  const named = [entry.id, ...namesIn(entry.match)].some((name) => stem(name) === wanted);
  return named || patternsIn(entry.match).some((pattern) => matchesWhole(pattern, spelling.toLowerCase()));
}

/** What is left of a name without its date, region, version, separators and case. */
function stem(name: string): string {
  const regionless = name.replace(/^(us|us-gov|eu|apac|au|ca|in|jp|global|regional)\./i, "");
  return levelled(undatedModel(regionless.replace(/-v\d+:\d+$|-latest$/i, "")));
}

/** A pattern names an alias only if it spells the whole name out, with no wildcard to swallow a suffix. */
function matchesWhole(pattern: string, name: string): boolean {
  return !/(?<!\\)\.[*+]/.test(pattern) && new RegExp(pattern).exec(name)?.[0] === name;
}

function leavesOf(match: MatchLogic): MatchLogic[] {
  if ("or" in match) return match.or.flatMap(leavesOf);
  return "and" in match ? match.and.flatMap(leavesOf) : [match];
}

function namesIn(match: MatchLogic): string[] {
  return leavesOf(match).flatMap((leaf) => ("regex" in leaf ? [] : (Object.values(leaf) as string[])));
}

function patternsIn(match: MatchLogic): string[] {
  return leavesOf(match).flatMap((leaf) => ("regex" in leaf ? [leaf.regex] : []));
}
