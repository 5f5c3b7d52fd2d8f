import clsx from "clsx";
import { Plus } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useSWRConfig } from "swr";
import { apiUrl, postJson, requestJson } from "@/components/shared/api/request";
import { useViewer } from "@/components/shared/api/viewer";
import { useApi } from "@/components/shared/filter/use-api";
import { useView } from "@/components/shared/filter/use-view";
import { formatDay, formatTime, formatUtc } from "@/components/shared/format/times";
import { LocalTime } from "@/components/shared/ledger/values";
import { type Column, DataTable, FIGURE_COLUMN, NAME_COLUMN, TEXT_COLUMN } from "@/components/shared/tables/data-table";
import { Button, CopyLine } from "@/components/shared/ui/button";
import { TextField } from "@/components/shared/ui/fields";
import { EmptyState, Loaded } from "@/components/shared/ui/loaded";
import { Modal, ModalBody, ModalForm, ModalTrigger } from "@/components/shared/ui/modal";
import { Panel } from "@/components/shared/ui/panel";
import { Code } from "@/components/shared/ui/text";
import { KEY_SCOPES, type KeyScope } from "@/lib/contract/names";
import type { KeyReply, NewKeyReply } from "@/lib/contract/schemas/project";
import type { Rows } from "@/lib/contract/totals";

const SCOPE_WORDS: Record<KeyScope, { label: string; meaning: string }> = {
  ingest: { label: "Ingest", meaning: "Sends records, and reads nothing. For agents and collectors." },
  read: {
    label: "Read",
    meaning: "Reads, exports and simulates, and changes nothing. For reports, and for people: it logs in.",
  },
  admin: {
    label: "Admin",
    meaning: "Does both, changes settings, alerts and policies, and can delete the project. It logs in too.",
  },
};

export function KeysPanel() {
  const request = useApi<Rows<KeyReply>>("keys", {}, { keepPreviousData: false, revalidateOnFocus: true });
  const hasPassword = useViewer().hasPassword;
  const [notice, setNotice] = useState("");
  const noticeRef = useRef<HTMLParagraphElement>(null);

  function reportRevoked(key: KeyReply) {
    request.mutate();
    setNotice(`Revoked ${keyTitle(key)}.`);
    // The focused Revoke button is about to disappear, so the focus moves to the notice.
    setTimeout(() => noticeRef.current?.focus());
  }

  const make = (
    <Button variant={hasPassword ? "primary" : "plain"} className={hasPassword ? undefined : "text-ink"}>
      <Plus /> Make a key
    </Button>
  );
  return (
    <Panel
      title="Keys"
      aside={<ModalTrigger trigger={make}>{(close) => <NewKeyDialog onClose={close} />}</ModalTrigger>}
    >
      <Loaded request={request} what="the keys" height="min-h-24 grid">
        {({ rows }) =>
          rows.length === 0 ? (
            <EmptyState
              title="No keys"
              detail="A key lets a program send to this project, or read from it."
              className="min-h-24 pt-0"
            />
          ) : (
            <KeyTable keys={rows} onRevoked={reportRevoked} />
          )
        }
      </Loaded>
      <div className="flex flex-wrap justify-between gap-x-4 gap-y-1 border-t px-4 py-2.5 text-xs">
        {hasPassword ? (
          <p className="text-faint">
            A key works in this project alone. Programs send it as <Code>Authorization: Bearer KEY</Code>.
          </p>
        ) : (
          <p className="text-faint">
            This server asks for no key until it is started with <Code>LEGWORK_ADMIN_PASSWORD</Code>. Keys made now will
            work then.
          </p>
        )}
        <p ref={noticeRef} role="status" tabIndex={-1} className="wrap-anywhere font-medium outline-none">
          {notice}
        </p>
      </div>
    </Panel>
  );
}

type OnRevoked = (key: KeyReply) => void;

const COLUMNS: Column<KeyReply>[] = [
  {
    id: "name",
    header: "Name",
    style: `${NAME_COLUMN} max-sm:min-w-20`,
    cell: ({ name, revoked_at }) => (
      <span
        title={name}
        className={clsx("block truncate", (revoked_at || !name) && "text-faint", revoked_at && "line-through")}
      >
        {name || "no name"}
      </span>
    ),
  },
  {
    id: "scope",
    header: "Scope",
    style: TEXT_COLUMN,
    cell: ({ scope }) => <span title={SCOPE_WORDS[scope].meaning}>{SCOPE_WORDS[scope].label}</span>,
  },
  {
    id: "ending",
    header: "Ends in",
    style: TEXT_COLUMN,
    cell: (key) => <code className="font-mono text-xs">{key.last_four}</code>,
  },
  {
    id: "made",
    header: "Made",
    style: `${FIGURE_COLUMN} max-md:hidden`,
    cell: (key) => <LocalTime at={key.created_at} />,
  },
  {
    id: "used",
    header: "Last used",
    meaning: "It may be a minute behind.",
    style: `${FIGURE_COLUMN} max-md:hidden`,
    cell: ({ last_used_at: at }) => (at === null ? <span className="text-faint">never</span> : <LocalTime at={at} />),
  },
];

function KeyTable({ keys, onRevoked }: { keys: KeyReply[]; onRevoked: OnRevoked }) {
  const revoked: Column<KeyReply> = {
    id: "revoked",
    header: "Revoked",
    cell: (key) =>
      key.revoked_at === null ? (
        <RevokeKey of={key} onRevoked={onRevoked} />
      ) : (
        <time dateTime={key.revoked_at} title={formatUtc(key.revoked_at)}>
          {formatDay(key.revoked_at)}
        </time>
      ),
  };
  const workingFirst = keys.toSorted((a, b) => Number(a.revoked_at !== null) - Number(b.revoked_at !== null));
  return (
    <DataTable
      name="keys"
      label="Key list"
      columns={[...COLUMNS, revoked]}
      rows={workingFirst}
      rowId={({ id }) => id}
      most={10}
    />
  );
}

/** Names need not differ, and may be blank. */
function keyTitle({ name, last_four }: KeyReply): string {
  return name ? `the key “${name}” (…${last_four})` : `the key …${last_four}`;
}

function RevokeKey({ of: key, onRevoked }: { of: KeyReply; onRevoked: OnRevoked }) {
  const trigger = <Button aria-label={`Revoke ${keyTitle(key)}`}>Revoke</Button>;
  return (
    <ModalTrigger trigger={trigger}>
      {(close) => <RevokeDialog of={key} onRevoked={onRevoked} close={close} />}
    </ModalTrigger>
  );
}

function RevokeDialog({ of: key, onRevoked, close }: { of: KeyReply; onRevoked: OnRevoked; close: () => void }) {
  // The key may have been used since the list was read, so nothing is said of its use until it has been read again.
  const { mutate } = useApi<Rows<KeyReply>>("keys", {}, { revalidateOnMount: false, refreshInterval: 0 });
  const [fresh, setFresh] = useState<Rows<KeyReply>>();
  useEffect(() => void mutate().then(setFresh), [mutate]);
  const usedAt = fresh?.rows.find(({ id }) => id === key.id)?.last_used_at;
  const used = usedAt ? `It was last used on ${formatTime(usedAt)}.` : "It has never been used.";
  const { project } = useView();

  async function revoke() {
    await requestJson(apiUrl(`keys/${key.id}`, { project: project.name }), { method: "DELETE" });
    close();
    onRevoked(key);
  }

  return (
    <ModalForm
      title={`Revoke ${keyTitle(key)}?`}
      detail={`It stops working at once, ends its logins, and cannot be brought back. What it sent stays. ${usedAt === undefined ? "" : used}`}
      action="Revoke"
      pendingText="Revoking…"
      danger
      onSubmit={revoke}
      onClose={close}
    />
  );
}

function NewKeyDialog({ onClose }: { onClose: () => void }) {
  const { project } = useView();
  const { mutate } = useSWRConfig();
  const [name, setName] = useState("");
  const [scope, setScope] = useState<KeyScope>("ingest");
  const [made, setMade] = useState<NewKeyReply | null>(null);

  async function make() {
    setMade(
      await postJson<NewKeyReply>(apiUrl("keys", { project: project.name }), { scope, name: name.trim() || undefined }),
    );
  }

  // The list reloads only on closing, since a failed reload would replace the dialog and lose the key.
  function finish() {
    onClose();
    mutate(() => true);
  }

  if (made) return <MadeKey secret={made.key} onClose={finish} />;
  return (
    <ModalForm
      title={`Make a key for “${project.name}”`}
      action="Make the key"
      pendingText="Making…"
      onSubmit={make}
      onClose={onClose}
    >
      <TextField label="Name" placeholder="What will use it, such as nightly evals" value={name} onChange={setName} />
      <ScopeChoice value={scope} onChange={setScope} />
    </ModalForm>
  );
}

function ScopeChoice({ value, onChange }: { value: KeyScope; onChange: (scope: KeyScope) => void }) {
  return (
    <fieldset className="grid min-w-0 gap-1.5">
      <legend className="mb-1 text-soft text-xs">Scope</legend>
      {KEY_SCOPES.map((scope) => (
        <label
          key={scope}
          className="grid cursor-pointer grid-cols-[auto_minmax(0,1fr)] items-center gap-x-2.5 rounded-md border border-edge px-3 py-2 hover:bg-wash has-checked:border-accent has-checked:bg-accent-wash"
        >
          <input
            type="radio"
            name="scope"
            checked={scope === value}
            onChange={() => onChange(scope)}
            className="accent-accent"
          />
          <span className="font-medium">{SCOPE_WORDS[scope].label}</span>
          <span className="col-start-2 text-soft text-xs">{SCOPE_WORDS[scope].meaning}</span>
        </label>
      ))}
    </fieldset>
  );
}

function MadeKey({ secret, onClose }: { secret: string; onClose: () => void }) {
  const title = "Copy the key now";
  return (
    <Modal title={title} onClose={onClose} sticky>
      <div className="flex max-h-[80dvh] flex-col">
        <ModalBody title={title} detail="Legwork keeps only its hash, so it cannot be shown again.">
          <CopyLine label="The key" text={secret} />
          <CopyLine
            label="For a shell, where the legwork command and the client will find it"
            text={`export LEGWORK_URL='${location.origin}' LEGWORK_KEY=${secret}`}
          />
        </ModalBody>
        <div className="flex justify-end border-t px-4 py-3">
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        </div>
      </div>
    </Modal>
  );
}
