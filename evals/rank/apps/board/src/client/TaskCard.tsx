/** One task on the board. */
import { formatDueDate, isOverdue } from "@/shared/dates";
import type { Task } from "@/shared/task";

export function TaskCard({ task }: { task: Task }) {
  return (
    <article draggable className={task.dueDate && isOverdue(task.dueDate) ? "card overdue" : "card"}>
      <h3>{task.title}</h3>
      {task.dueDate && <time>{formatDueDate(task.dueDate)}</time>}
    </article>
  );
}
