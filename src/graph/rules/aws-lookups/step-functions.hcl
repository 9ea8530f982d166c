lookup "aws_sfn_state_machine" {
  when = planned.name != null
  data "aws_caller_identity" "this" {}
  data "aws_partition" "this" {}
  import_id  = "arn:${data.aws_partition.this.partition}:states:${planned.region}:${data.aws_caller_identity.this.account_id}:stateMachine:${planned.name}"
  offer_only = true
}

lookup "aws_sfn_activity" {
  data "aws_caller_identity" "this" {}
  data "aws_partition" "this" {}
  import_id = "arn:${data.aws_partition.this.partition}:states:${planned.region}:${data.aws_caller_identity.this.account_id}:activity:${planned.name}"
}
