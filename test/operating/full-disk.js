// Preloaded into the product. While the flag's file exists, no file can grow, which is how a full disk behaves.
// A small file system would be the real thing, but only root can mount one.

import fs from "node:fs";

const { writeSync } = fs;

fs.writeSync = (descriptor, buffer, offset, length, position) => {
  const grows = typeof position === "number" && position + length > fs.fstatSync(descriptor).size;
  if (grows && fs.existsSync(process.env.FULL_DISK_FLAG)) {
    throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC" });
  }
  return writeSync(descriptor, buffer, offset, length, position);
};
