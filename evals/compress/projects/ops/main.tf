variable "queues" { default = 3 }
variable "size" { default = "small" }

resource "terraform_data" "queue" {
  count            = var.queues
  input            = { name = "queue-${count.index}", size = var.size }
  triggers_replace = count.index == 0 ? var.size : ""
}

resource "terraform_data" "migration" {
  triggers_replace = var.size
  depends_on       = [terraform_data.queue]
  provisioner "local-exec" {
    command = var.size == "huge" ? "echo 'quota exceeded for size huge' >&2; exit 3" : "echo migrated 12 tables"
  }
}

output "first" { value = terraform_data.queue[0].output }
