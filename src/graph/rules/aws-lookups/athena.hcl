lookup "aws_athena_workgroup" {
  import_id = planned.name
}

# This data source fails where there is no such query.
lookup "aws_athena_named_query" {
  data "aws_athena_named_query" "named" {
    name      = planned.name
    workgroup = planned.workgroup
  }
  import_ids = [data.aws_athena_named_query.named.id]
  offer_only = true
}

lookup "aws_athena_prepared_statement" {
  import_id  = "${planned.workgroup}/${planned.name}"
  offer_only = true
}
