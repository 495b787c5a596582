/** The columns, between which cards are dragged. */
import type { Task } from "@/shared/task";
import { TaskCard } from "./TaskCard";
import { useLiveUpdates } from "./useLiveUpdates";

export function Board({ tasks, reload }: { tasks: Task[]; reload: () => void }) {
  useLiveUpdates(reload);
  const handleDrop = (id: string, column: string) =>
    fetch(`/api/tasks/${id}/position`, { method: "PUT", body: JSON.stringify({ column, position: 0 }) });
  return ["todo", "doing", "done"].map((column) => (
    <section key={column} onDrop={(event) => handleDrop(event.dataTransfer.getData("id"), column)}>
      {tasks.filter((task) => task.column === column).map((task) => <TaskCard key={task.id} task={task} />)}
    </section>
  ));
}
