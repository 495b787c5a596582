//! The agent's task list, from either of the client's two kinds of task tool.

use crate::host::transcript::Todo;
use crate::resume::words::quote;

const MAX_BYTES: usize = 200;
const MAX_TASKS: usize = 1_000;

pub(in crate::resume) struct Task {
    id: String,
    pub text: String,
    pub is_started: bool,
}

/// The tasks that are not done, in the order of the list.
#[derive(Default)]
pub(in crate::resume) struct Tasks {
    open: Vec<Task>,
    /// Finished tasks, which can be opened again.
    closed: Vec<Task>,
    created: usize,
}

impl Tasks {
    pub fn open(&self) -> impl Iterator<Item = &Task> {
        self.open.iter()
    }

    /// Without a result to give its id, a task has the next number, as in the client.
    pub fn create(&mut self, id: Option<String>, subject: &str) {
        self.created += 1;
        let id = id.unwrap_or_else(|| self.created.to_string());
        self.open.retain(|task| task.id != id);
        self.closed.retain(|task| task.id != id);
        let task = Task {
            id,
            text: quote(subject, MAX_BYTES),
            is_started: false,
        };
        push(&mut self.open, task);
    }

    pub fn update(&mut self, id: &str, status: &str, subject: &str) {
        let position = |list: &[Task]| list.iter().rposition(|task| task.id == id);
        if let Some(at) =
            position(&self.closed).filter(|_| matches!(status, "pending" | "in_progress"))
        {
            self.open.push(self.closed.remove(at));
        }
        let Some(at) = position(&self.open) else {
            return;
        };
        if !subject.is_empty() {
            self.open[at].text = quote(subject, MAX_BYTES);
        }
        match status {
            "completed" | "deleted" => push(&mut self.closed, self.open.remove(at)),
            "" => {}
            status => self.open[at].is_started = status == "in_progress",
        }
    }

    pub fn replace(&mut self, todos: &[Todo]) {
        let open = todos
            .iter()
            .filter(|todo| matches!(todo.status, "pending" | "in_progress"));
        let task = |todo: &Todo| Task {
            id: String::new(),
            text: quote(&todo.text.decode(), MAX_BYTES),
            is_started: todo.status == "in_progress",
        };
        self.open = open.take(MAX_TASKS).map(task).collect();
    }
}

fn push(list: &mut Vec<Task>, task: Task) {
    if list.len() >= MAX_TASKS {
        list.remove(0);
    }
    list.push(task);
}
