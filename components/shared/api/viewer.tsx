import { createContext, type ReactNode, use } from "react";
import { type Access, grants, type Viewer } from "@/lib/contract/names";

export const ViewerContext = createContext<Viewer>({ hasPassword: true, scope: "read", project: null });

export function useViewer(): Viewer {
  return use(ViewerContext);
}

export function useMay(access: Access): boolean {
  return grants(useViewer().scope, access);
}

/** Shows a control only to those whom the server would let use it. */
export function Only({ to, children }: { to: Access; children: ReactNode }) {
  return useMay(to) && children;
}
