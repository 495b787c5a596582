/** Refuses clients that send too many requests. */
import type { RequestHandler } from "express";
import { config } from "../config";
import { HttpError } from "./errors";

export function rateLimit(): RequestHandler {
  const counts = new Map<string | undefined, number>();
  setInterval(() => counts.clear(), 60_000);
  return (request, _response, next) => {
    const count = (counts.get(request.ip) ?? 0) + 1;
    counts.set(request.ip, count);
    next(count > config.requestsPerMinute ? new HttpError(429, "slow down") : undefined);
  };
}
