import { Plus, X } from "lucide-react";
import { useState } from "react";
import { useSWRConfig } from "swr";
import { apiUrl, requestJson, withJson } from "@/components/shared/api/request";
import { DraftFilters, useView } from "@/components/shared/filter/use-view";
import type { Filters } from "@/components/shared/filter/view";
import { FilterChips } from "@/components/shared/shell/filter-bar";
import { Button, buttonStyle, CopyLine, IconButton } from "@/components/shared/ui/button";
import { Segmented, TextField } from "@/components/shared/ui/fields";
import { Link } from "@/components/shared/ui/link";
import { Modal, ModalBody, ModalForm } from "@/components/shared/ui/modal";
import { ALERT_LIMITS } from "@/lib/contract/alerts";
import type { Alert, Rule, WebhookInput } from "@/lib/contract/schemas/alert";
import { ConditionFields } from "./condition-fields";
import { RulePreview } from "./preview";
import { nameFor } from "./rules";
import { SendTest } from "./send-test";

interface AlertEditorProps {
  /** With an id, it is the alert to change. */
  start: Rule & Partial<Alert>;
  onClose: () => void;
}

/** A webhook in the form. One with an id is saved already, and its URL is masked. */
type Draft = WebhookInput & { key: number };

const blank = (key: number): Draft => ({ key, url: "", format: "json" });

export function AlertEditor({ start, onClose }: AlertEditorProps) {
  const { project } = useView();
  const { mutate } = useSWRConfig();
  const [name, setName] = useState(start.name ?? "");
  const [when, setWhen] = useState(start.when);
  const [filters, setFilters] = useState<Filters>(() =>
    Object.fromEntries(Object.entries(start.filter).map(([key, values]) => [key, [values].flat()])),
  );
  const [webhooks, setWebhooks] = useState<Draft[]>(start.notify?.map((one, key) => ({ ...one, key })) ?? [blank(0)]);
  const [saved, setSaved] = useState<Alert | null>(null);

  // The screen is read again only on closing, since that may remove this dialog, and a secret with it.
  function finish() {
    onClose();
    mutate((key) => /^\/api\/v1\/(alerts|budgets)/.test(String(key)));
  }

  async function save() {
    const notify = webhooks.flatMap(({ id, url, format }) => (url?.trim() ? { id, url, format } : []));
    const url = apiUrl(start.id ? `alerts/${start.id}` : "alerts", { project: project.name });
    const body = { name: name.trim() || nameFor(when), filter: filters, when, notify };
    const reply = await requestJson<Alert>(url, withJson(start.id ? "PATCH" : "POST", body));
    if (reply.notify.some(({ secret }) => secret) || !start.id) setSaved(reply);
    else finish();
  }

  if (saved) return <Saved alert={saved} onClose={finish} />;
  return (
    <ModalForm
      title={start.id ? "Edit the alert" : "New alert"}
      action="Save"
      pendingText="Saving…"
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" placeholder={nameFor(when)} value={name} onChange={setName} />
      <fieldset aria-label="Dispatches to watch" className="flex min-w-0 flex-wrap items-center gap-2">
        <span className="text-soft">{Object.keys(filters).length > 0 ? "Dispatches with" : "All dispatches"}</span>
        <DraftFilters filters={filters} onChange={setFilters}>
          <FilterChips />
        </DraftFilters>
      </fieldset>
      <ConditionFields when={when} onChange={setWhen} />
      <RulePreview rule={{ filter: filters, when }} />
      <WebhookFields webhooks={webhooks} onChange={setWebhooks} />
    </ModalForm>
  );
}

const FORMATS = [
  { value: "json", label: "JSON" },
  { value: "slack", label: "Slack" },
] as const;

function WebhookFields({ webhooks, onChange }: { webhooks: Draft[]; onChange: (webhooks: Draft[]) => void }) {
  const change = (index: number, patch: Partial<Draft>) =>
    onChange(webhooks.map((one, at) => (at === index ? { ...one, ...patch } : one)));
  const typed = (url: string) => ({
    url,
    ...(url.startsWith("https://hooks.slack.com/") && { format: "slack" as const }),
  });
  return (
    <fieldset className="grid min-w-0 gap-1.5">
      <legend className="mb-1 text-soft text-xs">
        Webhooks to notify. With none, it shows only on the Alerts screen.
      </legend>
      {webhooks.map(({ key, id, url, format }, index) => (
        <div key={key} className="flex items-center gap-1.5">
          <input
            type={id ? "text" : "url"}
            aria-label="Webhook URL"
            placeholder="https://hooks.example.com/…"
            autoComplete="off"
            readOnly={id !== undefined}
            value={url}
            onChange={({ target }) => change(index, typed(target.value))}
            className="field flex-1 read-only:bg-canvas read-only:text-soft"
          />
          {id ? (
            <span className="px-1 text-soft text-xs">{FORMATS.find(({ value }) => value === format)?.label}</span>
          ) : (
            <div className="shrink-0">
              <Segmented
                label="Format"
                value={format}
                options={FORMATS}
                onChange={(format) => change(index, { format })}
              />
            </div>
          )}
          <IconButton icon={X} label="Remove the webhook" onClick={() => onChange(webhooks.toSpliced(index, 1))} />
        </div>
      ))}
      {webhooks.length < ALERT_LIMITS.webhooks && (
        <Button
          variant="quiet"
          className="-ml-2 justify-self-start"
          onClick={() => onChange([...webhooks, blank((webhooks.at(-1)?.key ?? 0) + 1)])}
        >
          <Plus /> Add a webhook
        </Button>
      )}
    </fieldset>
  );
}

function Saved({ alert, onClose }: { alert: Alert; onClose: () => void }) {
  const { href } = useView();
  const title = `Saved “${alert.name}”`;
  // Slack checks no signature.
  const signed = alert.notify.filter(({ secret, format }) => secret && format === "json");
  const detail =
    signed.length > 0 ? "A receiver checks notices with its secret. Copy it now: it is not shown again." : undefined;
  return (
    <Modal title={title} onClose={onClose} sticky>
      <ModalBody title={title} detail={detail ?? `It is ${alert.state === "firing" ? "firing now" : "not firing"}.`}>
        {signed.map(({ id, url, secret }) => (
          <CopyLine key={id} label={`Signing secret for ${url}`} text={String(secret)} />
        ))}
      </ModalBody>
      <div className="flex flex-wrap items-center gap-2 border-t px-4 py-3">
        <SendTest alert={alert} />
        <Link href={href("/alerts")} onClick={onClose} className={`ml-auto ${buttonStyle()}`}>
          See all alerts
        </Link>
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Modal>
  );
}
