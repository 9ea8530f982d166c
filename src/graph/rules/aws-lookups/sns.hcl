lookup "aws_sns_topic" {
  when = planned.name != null
  data "aws_caller_identity" "this" {}
  data "aws_partition" "this" {}
  import_id = "arn:${data.aws_partition.this.partition}:sns:${planned.region}:${data.aws_caller_identity.this.account_id}:${planned.name}"
}

# A topic has a policy from its first moment.
lookup "aws_sns_topic_policy" {
  repeat = true
}

# A topic has one subscription for each protocol and endpoint.
lookup "aws_sns_topic_subscription" {
  list {}
  match  = found.protocol == planned.protocol && found.endpoint == planned.endpoint
  unique = true
}
