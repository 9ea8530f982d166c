lookup "aws_cloudtrail" {
  data "aws_caller_identity" "this" {}
  data "aws_partition" "this" {}
  import_id = "arn:${data.aws_partition.this.partition}:cloudtrail:${planned.region}:${data.aws_caller_identity.this.account_id}:trail/${planned.name}"
}
