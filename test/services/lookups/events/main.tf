provider "aws" {
  region = "eu-west-1"
}

locals {
  role  = "arn:aws:iam::123456789012:role/events"
  queue = "arn:aws:sqs:eu-west-1:123456789012:work"
}

resource "aws_sns_topic" "named" {
  name         = "news"
  display_name = "News"
}

resource "aws_sns_topic" "prefixed" {
  name_prefix = "news-"
  tags        = { Name = "prefixed" }
}

resource "aws_sns_topic_policy" "this" {
  arn = aws_sns_topic.named.arn
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = "*", Action = "sns:Publish", Resource = aws_sns_topic.named.arn }]
  })
}

resource "aws_sns_topic_subscription" "this" {
  count = 2

  topic_arn = aws_sns_topic.named.arn
  protocol  = "sqs"
  endpoint  = "${local.queue}-${count.index}"
}

resource "aws_cloudwatch_event_bus" "this" {
  name = "orders"
}

resource "aws_cloudwatch_event_bus_policy" "this" {
  event_bus_name = aws_cloudwatch_event_bus.this.name
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Sid = "All", Effect = "Allow", Principal = "*", Action = "events:PutEvents", Resource = aws_cloudwatch_event_bus.this.arn }]
  })
}

resource "aws_cloudwatch_event_permission" "this" {
  principal    = "111111111111"
  statement_id = "Partner"
}

resource "aws_cloudwatch_event_rule" "named" {
  name                = "hourly"
  schedule_expression = "rate(1 hour)"
}

resource "aws_cloudwatch_event_rule" "prefixed" {
  name_prefix         = "daily-"
  schedule_expression = "rate(1 day)"
  tags                = { Name = "prefixed" }
}

resource "aws_cloudwatch_event_rule" "on_bus" {
  name           = "hourly"
  event_bus_name = aws_cloudwatch_event_bus.this.name
  event_pattern  = jsonencode({ source = ["shop"] })
}

resource "aws_cloudwatch_event_target" "named" {
  rule      = aws_cloudwatch_event_rule.named.name
  target_id = "work"
  arn       = local.queue
}

resource "aws_cloudwatch_event_target" "generated" {
  count = 2

  rule = aws_cloudwatch_event_rule.named.name
  arn  = "${local.queue}-${count.index}"
}

resource "aws_cloudwatch_event_target" "on_bus" {
  rule           = aws_cloudwatch_event_rule.on_bus.name
  event_bus_name = aws_cloudwatch_event_bus.this.name
  arn            = local.queue
}

resource "aws_cloudwatch_event_archive" "this" {
  name             = "orders"
  event_source_arn = aws_cloudwatch_event_bus.this.arn
}

resource "aws_cloudwatch_event_connection" "this" {
  name               = "partner"
  authorization_type = "API_KEY"

  auth_parameters {
    api_key {
      key   = "x-key"
      value = "secret"
    }
  }
}

resource "aws_cloudwatch_event_api_destination" "this" {
  name                = "partner"
  connection_arn      = aws_cloudwatch_event_connection.this.arn
  http_method         = "POST"
  invocation_endpoint = "https://example.com/orders"
}

resource "aws_scheduler_schedule_group" "this" {
  name = "nightly"
}

resource "aws_scheduler_schedule" "this" {
  for_each = { default = null, nightly = aws_scheduler_schedule_group.this.name }

  name                = "report"
  group_name          = each.value
  schedule_expression = "rate(1 day)"

  flexible_time_window {
    mode = "OFF"
  }

  target {
    arn      = local.queue
    role_arn = local.role
  }
}

resource "aws_pipes_pipe" "this" {
  name     = "forward"
  role_arn = local.role
  source   = local.queue
  target   = "${local.queue}-0"
}

resource "aws_kinesis_stream" "this" {
  name             = "clicks"
  shard_count      = 1
  retention_period = 48
}

resource "aws_kinesis_resource_policy" "this" {
  resource_arn = aws_kinesis_stream.this.arn
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { AWS = local.role }, Action = "kinesis:GetRecords", Resource = aws_kinesis_stream.this.arn }]
  })
}

resource "aws_kinesis_firehose_delivery_stream" "this" {
  name        = "clicks"
  destination = "extended_s3"

  extended_s3_configuration {
    bucket_arn = "arn:aws:s3:::clicks"
    role_arn   = local.role
  }
}

resource "aws_sfn_activity" "this" {
  name = "approve"
}
