/** The little Markdown that comments allow. */
export function renderMarkdown(text: string): string {
  return text.replace(/\*\*(.+?)\*\*/g, "<b>$1</b>").replace(/`(.+?)`/g, "<code>$1</code>");
}
