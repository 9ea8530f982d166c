provider "aws" {
  region = "eu-west-1"
}

locals {
  role = "arn:aws:iam::123456789012:role/logs"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { AWS = "123456789012" }, Action = "logs:*", Resource = "*" }]
  })
}

resource "aws_cloudwatch_log_group" "named" {
  name              = "/shop/web"
  retention_in_days = 14
}

resource "aws_cloudwatch_log_group" "prefixed" {
  name_prefix = "/shop/"
  tags        = { Name = "prefixed" }
}

resource "aws_cloudwatch_log_stream" "this" {
  log_group_name = aws_cloudwatch_log_group.named.name
  name           = "first"
}

resource "aws_cloudwatch_log_metric_filter" "this" {
  log_group_name = aws_cloudwatch_log_group.named.name
  name           = "errors"
  pattern        = "ERROR"

  metric_transformation {
    namespace = "Shop"
    name      = "Errors"
    value     = "1"
  }
}

# Not lost: it is there to receive logs.
resource "aws_kinesis_stream" "this" {
  name        = "logs"
  shard_count = 1
}

resource "aws_cloudwatch_log_subscription_filter" "this" {
  log_group_name  = aws_cloudwatch_log_group.named.name
  name            = "all"
  filter_pattern  = ""
  destination_arn = aws_kinesis_stream.this.arn
  role_arn        = local.role
}

resource "aws_cloudwatch_log_destination" "this" {
  name       = "central"
  role_arn   = local.role
  target_arn = "arn:aws:kinesis:eu-west-1:123456789012:stream/central"
}

resource "aws_cloudwatch_log_destination_policy" "this" {
  destination_name = aws_cloudwatch_log_destination.this.name
  access_policy    = local.policy
}

resource "aws_cloudwatch_log_resource_policy" "this" {
  policy_name     = "services"
  policy_document = local.policy
}

resource "aws_cloudwatch_log_delivery_source" "this" {
  name         = "site"
  log_type     = "ACCESS_LOGS"
  resource_arn = "arn:aws:cloudfront::123456789012:distribution/E1234567890"
}

resource "aws_cloudwatch_log_delivery_destination" "this" {
  name = "bucket"

  delivery_destination_configuration {
    destination_resource_arn = "arn:aws:s3:::logs"
  }
}

resource "aws_cloudwatch_log_delivery_destination_policy" "this" {
  delivery_destination_name   = aws_cloudwatch_log_delivery_destination.this.name
  delivery_destination_policy = local.policy
}

# Not lost: it is there for the trail.
resource "aws_s3_bucket" "trail" {
  bucket = "trail"
}

resource "aws_cloudtrail" "this" {
  name           = "audit"
  s3_bucket_name = aws_s3_bucket.trail.id

  # moto cannot start a trail by its ARN.
  enable_logging = false
}
