/** Tells people when a comment mentions them. */
import { broadcast } from "./socket";

export function findMentions(text: string): string[] {
  return [...text.matchAll(/@(\w+)/g)].map((match) => match[1]);
}

export async function notifyMentions(text: string, taskId: string): Promise<void> {
  for (const user of findMentions(text)) broadcast({ kind: "mention", id: taskId, user });
}
