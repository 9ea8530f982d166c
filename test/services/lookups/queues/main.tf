provider "aws" {
  region = "eu-west-1"
}

# The provider waits 25 seconds on each write to a queue, so the settings do not wait for a queue that is lost.
resource "aws_sqs_queue" "named" {
  name          = "work"
  delay_seconds = 5
}

resource "aws_sqs_queue" "prefixed" {
  name_prefix = "work-"
  fifo_queue  = true
  tags        = { Name = "prefixed" }
}

# Not lost: they are there for their settings. moto drops a queue's policy when another attribute is set.
# moto forgets the spacing of a redrive policy.
resource "aws_sqs_queue" "configured" {
  count = 2

  name = "work-${count.index}"
}

resource "aws_sqs_queue_policy" "this" {
  queue_url = aws_sqs_queue.configured[0].url
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = "*", Action = "sqs:SendMessage", Resource = aws_sqs_queue.configured[0].arn }]
  })
}

resource "aws_sqs_queue_redrive_policy" "this" {
  queue_url      = aws_sqs_queue.configured[1].url
  redrive_policy = jsonencode({ deadLetterTargetArn = aws_sqs_queue.configured[0].arn, maxReceiveCount = 3 })
}
