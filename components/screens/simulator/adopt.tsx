import { Rocket } from "lucide-react";
import { useState } from "react";
import { apiUrl, requestJson, withJson } from "@/components/shared/api/request";
import { Only } from "@/components/shared/api/viewer";
import { useApi } from "@/components/shared/filter/use-api";
import { useNavigate, useView } from "@/components/shared/filter/use-view";
import { policySummary } from "@/components/shared/policy/policies";
import { Button } from "@/components/shared/ui/button";
import { CheckField, TextField } from "@/components/shared/ui/fields";
import { ModalForm, ModalTrigger } from "@/components/shared/ui/modal";
import { configurationOf, writtenOut } from "@/lib/contract/configuration";
import type { NamedPolicy } from "@/lib/contract/schemas/named-policy";
import type { SimulateReply } from "@/lib/contract/schemas/simulate";
import type { Rows } from "@/lib/contract/totals";
import { verdictOf } from "./metrics";

export function AdoptButton({ reply }: { reply: SimulateReply }) {
  const trigger = (
    <Button>
      <Rocket /> Adopt
    </Button>
  );
  return (
    <Only to="admin">
      <ModalTrigger trigger={trigger}>{(close) => <AdoptDialog reply={reply} onClose={close} />}</ModalTrigger>
    </Only>
  );
}

/** It saves the reply's own policy, so the prediction is always of what is adopted. */
function AdoptDialog({ reply, onClose }: { reply: SimulateReply; onClose: () => void }) {
  const { project, href, view } = useView();
  const navigate = useNavigate();
  const { data, mutate } = useApi<Rows<NamedPolicy>>("policies", {}, { keepPreviousData: false });
  const [typed, setName] = useState<string | null>(null);
  const followed = view.filters["tag.policy"]?.[0]?.split("@")[0];
  const name = typed ?? followed ?? "";
  const current = data?.rows.find((policy) => policy.name === name.trim());

  // The prediction counts on fallbacks that the policy does not list, and that only a caller of the client can give.
  const countsOnCaller = reply.has_fallbacks && reply.policy.ladder === null;
  const [callersFallBack, setCallersFallBack] = useState(false);

  async function adopt() {
    const url = apiUrl(`policies/${encodeURIComponent(name.trim())}`, { project: project.name });
    const saved = await requestJson<NamedPolicy>(
      url,
      withJson("PUT", { policy: writtenOut(reply.policy), prediction: reply }),
    );
    await mutate();
    navigate(href(`/policies?name=${saved.name}`));
  }

  return (
    <ModalForm
      title={`Adopt ${policySummary(reply.policy)}`}
      detail={`It is saved with its prediction: ${verdictOf(reply)}`}
      action={current ? `Ship version ${current.version + 1}` : "Adopt"}
      pendingText="Saving…"
      disabled={!data || (countsOnCaller && !callersFallBack)}
      onSubmit={adopt}
      onClose={onClose}
    >
      <TextField
        label="Name"
        required
        list="policy-names"
        placeholder="Such as checkout"
        value={name}
        onChange={setName}
      />
      <datalist id="policy-names">
        {data?.rows.map((policy) => (
          <option key={policy.name} value={policy.name} />
        ))}
      </datalist>
      <p className="text-soft">
        {current
          ? `Programs that follow ${current.name} change from version ${current.version} to this within a minute.`
          : "Nothing changes until a program follows this name."}{" "}
        {configurationOf(null, { ...reply.policy, ladder: [] }, reply).assumes.join(" ")}
      </p>
      {countsOnCaller && (
        <div>
          <p className="mb-1 text-rescued-ink">
            The prediction counts on the recorded fallbacks, and this policy lists none. Under legwork run or legwork
            proxy no call would fall back. Choose its fallbacks in the editor first, unless:
          </p>
          <CheckField
            label="My code gives legwork.run its fallbacks"
            checked={callersFallBack}
            onChange={setCallersFallBack}
          />
        </div>
      )}
    </ModalForm>
  );
}
