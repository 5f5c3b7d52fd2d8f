import { join } from "node:path";
import { runCommandLine } from "@/lib/cli/program";

const root = join(import.meta.dirname, "..");

await runCommandLine({ appDir: root, migrationsFolder: join(root, "drizzle"), dev: true }, [
  "serve",
  ...process.argv.slice(2),
]);
