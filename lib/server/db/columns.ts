import { customType, integer, numeric } from "drizzle-orm/pg-core";

/** Epoch milliseconds in code. */
export const instant = customType<{ data: number; driverData: string }>({
  dataType: () => "timestamp with time zone",
  toDriver: (ms) => new Date(ms).toISOString(),
  fromDriver: (value) => Date.parse(value),
});

export const dollars = (name: string) => numeric(name, { precision: 38, scale: 12 });

export const projectId = () => integer("project_id").notNull();
