resource "terraform_data" "alarm" {
  input  = var.threshold
  colour = "red"
}

output "topic" { value = terraform_data.topic.id }
output "region" { value = local.region }
