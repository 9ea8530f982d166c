lookup "aws_glue_catalog_database" {
  data "aws_caller_identity" "this" {}
  import_id = "${coalesce(planned.catalog_id, data.aws_caller_identity.this.account_id)}:${planned.name}"
}

lookup "aws_glue_catalog_table" {
  data "aws_caller_identity" "this" {}
  import_id = "${coalesce(planned.catalog_id, data.aws_caller_identity.this.account_id)}:${planned.database_name}:${planned.name}"
}

lookup "aws_glue_connection" {
  data "aws_caller_identity" "this" {}
  import_id  = "${coalesce(planned.catalog_id, data.aws_caller_identity.this.account_id)}:${planned.name}"
  offer_only = true
}

lookup "aws_glue_registry" {
  data "aws_caller_identity" "this" {}
  data "aws_partition" "this" {}
  import_id = "arn:${data.aws_partition.this.partition}:glue:${planned.region}:${data.aws_caller_identity.this.account_id}:registry/${planned.registry_name}"
}

lookup "aws_glue_crawler" {
  import_id = planned.name
}

lookup "aws_glue_security_configuration" {
  import_id = planned.name
}

lookup "aws_glue_trigger" {
  import_id = planned.name
}

lookup "aws_glue_workflow" {
  when      = planned.name != null
  import_id = planned.name
}
