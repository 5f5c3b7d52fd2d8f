import { searchReplySchema, searchRequestSchema } from "@/lib/contract/schemas/search";
import {
  progressSchema,
  simulateReplySchema,
  simulateRequestSchema,
  whatIfReplySchema,
  whatIfRequestSchema,
} from "@/lib/contract/schemas/simulate";
import { type Call, route } from "@/lib/server/http/route";
import { searchPolicies, simulateDispatch, simulatePolicy } from "@/lib/server/simulator/simulations";

export const simulate = route({
  method: "POST",
  path: "/api/v1/simulate",
  access: "read",
  summary: "Replay the selected dispatches under another policy",
  description: "docs/simulator.md explains the method and its limits.",
  body: simulateRequestSchema,
  reply: simulateReplySchema,
  handle: (call) => simulatePolicy(callerOf(call), call.body),
});

export const simulateSearch = route({
  method: "POST",
  path: "/api/v1/simulate/search",
  access: "read",
  summary: "Propose policies that fail less within limits on time and spend",
  body: searchRequestSchema,
  reply: searchReplySchema,
  handle: (call) => searchPolicies(callerOf(call), call.body),
});

export const simulateWhatIf = route({
  method: "POST",
  path: "/api/v1/simulate/dispatch",
  access: "read",
  summary: "Replay one dispatch under another policy",
  body: whatIfRequestSchema,
  reply: whatIfReplySchema,
  errors: { 404: "The project has no such dispatch." },
  handle: (call) => simulateDispatch(callerOf(call), call.body),
});

export const getSimulatorProgress = route({
  method: "GET",
  path: "/api/v1/simulate/progress",
  access: "read",
  summary: "How far this server has got with the project's current simulation or search",
  description: "Closing a simulation's connection cancels it.",
  reply: progressSchema,
  handle: async ({ context, project }) => context.simulator.progressOf(project),
});

function callerOf({ context, db, project, request }: Call) {
  return { simulator: context.simulator, db, project, signal: request.signal };
}
