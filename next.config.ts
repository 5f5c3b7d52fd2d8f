import type { NextConfig } from "next";

const config: NextConfig = {
  output: "standalone",
  poweredByHeader: false,
  devIndicators: false,
  images: { unoptimized: true },
  // `npm run types` checks the whole source, once.
  typescript: { ignoreBuildErrors: true },
};

export default config;
