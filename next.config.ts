import type { NextConfig } from "next";

const config: NextConfig = {
  output: "standalone",
  // Otherwise a lockfile in any folder above becomes the root, and the built app lands in a subfolder.
  outputFileTracingRoot: process.cwd(),
  poweredByHeader: false,
  devIndicators: false,
  // The address that `npm run dev` prints. By default Next serves its dev resources to `localhost` alone.
  allowedDevOrigins: ["127.0.0.1"],
  // A browser asks for this while a navigation is replacing the head, which holds the icon's link.
  rewrites: async () => [{ source: "/favicon.ico", destination: "/icon.svg" }],
  images: { unoptimized: true },
  // `npm run types` checks the whole source, once.
  typescript: { ignoreBuildErrors: true },
};

export default config;
