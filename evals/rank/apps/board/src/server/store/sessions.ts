/** Sessions, kept in Redis until they expire. */
import { createClient } from "redis";
import { config } from "../config";

const redis = createClient({ url: config.redisUrl });

export async function createSession(userId: string): Promise<string> {
  const id = crypto.randomUUID();
  await redis.set(`session:${id}`, userId, { EX: config.sessionTtlSeconds });
  return id;
}

export function loadSession(id: string): Promise<string | null> {
  return redis.get(`session:${id}`);
}
