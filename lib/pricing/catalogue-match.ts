import { findProvider, type ModelInfo, type Provider } from "@pydantic/genai-prices";
import type { Leg } from "@/lib/ledger/words";
import { modelNamed } from "./catalogue-names";
import { levelled } from "./price";

export interface CatalogueEntry {
  provider: Provider;
  model: ModelInfo;
}

/** Names that clients use and the catalogue would miss, or take for another provider. */
const PROVIDER_IDS = new Map([
  ["x-ai", "x-ai"],
  ["gcp-gen-ai", "google"],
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
  const words = levelled(name).split("-");
  // `openai-compatible` names a protocol, and says nothing of who sends the bill.
  if (words.includes("compatible") || words.includes("compat")) return undefined;
  return findProvider({ providerId: words.includes("azure") ? "azure" : (PROVIDER_IDS.get(levelled(name)) ?? name) });
}

/** A reseller's own price comes first, then those of the makers whose prices it follows. */
function findAt(provider: Provider, spelling: string): CatalogueEntry | null {
  const [prefix = "", ...rest] = spelling.split("/");
  const prefixed = rest.length > 0 && (prefix === "models" || providerNamed(prefix)?.id === provider.id);
  const makers = (provider.fallback_model_providers ?? []).flatMap((id) => findProvider({ providerId: id }) ?? []);
  for (const seller of [provider, ...makers]) {
    const model = modelNamed(seller, spelling) ?? (prefixed ? modelNamed(seller, rest.join("/")) : null);
    if (model) return { provider, model };
  }
  return null;
}
