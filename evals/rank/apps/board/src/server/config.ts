/** Limits and addresses. */
export const config = {
  redisUrl: process.env.REDIS_URL ?? "redis://localhost",
  requestsPerMinute: 120,
  sessionTtlSeconds: 3600,
  maxUploadBytes: 5 * 1024 * 1024,
};
