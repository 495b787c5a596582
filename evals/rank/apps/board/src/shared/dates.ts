/** Showing dates. */
export function formatDueDate(date: string): string {
  return new Date(date).toLocaleDateString("en-US", { timeZone: "UTC" });
}

export function isOverdue(date: string): boolean {
  return new Date(date).getTime() < Date.now();
}
