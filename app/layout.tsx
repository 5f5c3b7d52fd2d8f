import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./globals.css";
import type { Metadata } from "next";
import { cookies, headers } from "next/headers";
import type { ReactNode } from "react";
import { Shell } from "@/components/shared/shell/shell";
import { THEME_COOKIE, themeOf } from "@/components/shared/shell/theme";
import { VIEWER_HEADER } from "@/lib/contract/names";

export const metadata: Metadata = {
  title: { default: "Legwork", template: "%s · Legwork" },
  description: "A ledger of every attempt that your LLM agents make.",
  icons: { icon: { url: "/icon.svg", type: "image/svg+xml", sizes: "any" } },
};

export default async function RootLayout({ children }: { children: ReactNode }) {
  const theme = themeOf((await cookies()).get(THEME_COOKIE)?.value);
  const viewer = JSON.parse(decodeURIComponent((await headers()).get(VIEWER_HEADER) ?? "{}"));
  return (
    <html lang="en" data-theme={theme}>
      <body>
        <Shell theme={theme} viewer={viewer}>
          {children}
        </Shell>
      </body>
    </html>
  );
}
