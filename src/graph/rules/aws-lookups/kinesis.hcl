# Importing a stream that is missing is an error.
lookup "aws_kinesis_stream" {
  data "aws_caller_identity" "this" {}
  data "aws_partition" "this" {}
  read = { id = "arn:${data.aws_partition.this.partition}:kinesis:${planned.region}:${data.aws_caller_identity.this.account_id}:stream/${planned.name}" }
}

# PutResourcePolicy overwrites.
lookup "aws_kinesis_resource_policy" {
  repeat = true
}

# A consumer's ARN ends in the time of its making, and the data source fails where it finds nothing.
lookup "aws_kinesis_stream_consumer" {
  data "aws_kinesis_stream_consumer" "named" {
    name       = planned.name
    stream_arn = planned.stream_arn
  }
  import_id  = data.aws_kinesis_stream_consumer.named.arn
  offer_only = true
}

lookup "aws_kinesis_firehose_delivery_stream" {
  data "aws_caller_identity" "this" {}
  data "aws_partition" "this" {}
  import_id = "arn:${data.aws_partition.this.partition}:firehose:${planned.region}:${data.aws_caller_identity.this.account_id}:deliverystream/${planned.name}"
}
