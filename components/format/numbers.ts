export * from "@/lib/format/numbers";
