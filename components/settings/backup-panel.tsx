import { Download } from "lucide-react";
import { apiUrl } from "@/components/api/request";
import { useHasPassword } from "@/components/shell/has-password";
import { buttonStyle } from "@/components/ui/button";
import { CopyLine } from "@/components/ui/copy-line";
import { ActionPanel } from "./action-panel";

export function BackupPanel() {
  const label = useHasPassword() ? "To restore it, with the server's password in LEGWORK_KEY" : "To restore it";
  return (
    <ActionPanel
      title="Backup"
      detail="One file with every project's records, prices, keys and settings. It restores into either kind of database."
      control={
        <a download href={apiUrl("backup")} className={buttonStyle()}>
          <Download /> Download a backup
        </a>
      }
    >
      <CopyLine label={label} text={`legwork restore legwork.backup.gz --url '${location.origin}'`} />
    </ActionPanel>
  );
}
