# Reading a queue that is missing takes 20 seconds, and an import refuses the URLs of a custom endpoint. If the list is
# late, CreateQueue with the same name and attributes returns the same queue.
lookup "aws_sqs_queue" {
  when = planned.name != null
  data "aws_sqs_queues" "named" {
    queue_name_prefix = planned.name
  }
  read_ids = [for url in coalesce(data.aws_sqs_queues.named.queue_urls, []) : url if endswith(url, "/${planned.name}")]
  unique   = true
}

lookup "aws_sqs_queue" {
  data "aws_sqs_queues" "named" {
    queue_name_prefix = coalesce(planned.name_prefix, "terraform-")
  }
  read_ids     = data.aws_sqs_queues.named.queue_urls
  shows_within = "60s"
}

# Each of these two sets one attribute of its queue.
lookup "aws_sqs_queue_policy" {
  repeat = true
}

lookup "aws_sqs_queue_redrive_policy" {
  repeat = true
}
