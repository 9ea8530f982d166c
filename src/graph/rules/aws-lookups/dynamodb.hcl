# The create refuses a key that is taken, so it is no put. It writes the whole item at once, so one with other
# content is not its result. There is no importer, and a read keeps the id that it is given.
lookup "aws_dynamodb_table_item" {
  read = {
    id = join("|", concat(
      [planned.table_name, planned.hash_key],
      [for key in compact([planned.hash_key, planned.range_key]) : one(values(jsondecode(planned.item)[key]))],
    ))
  }
  match = jsondecode(found.item) == jsondecode(planned.item)
}

lookup "aws_dynamodb_resource_policy" {
  repeat = true
}

lookup "aws_dynamodb_tag" {
  import_id  = "${planned.resource_arn},${planned.key}"
  offer_only = true
}

lookup "aws_dynamodb_kinesis_streaming_destination" {
  import_id  = "${planned.table_name},${planned.stream_arn}"
  offer_only = true
}

lookup "aws_dynamodb_global_table" {
  import_id  = planned.name
  offer_only = true
}

# The id has the table's name and the region of the main table.
lookup "aws_dynamodb_table_replica" {
  import_id  = "${basename(planned.global_table_arn)}:${split(":", planned.global_table_arn)[3]}"
  offer_only = true
}

lookup "aws_dynamodb_contributor_insights" {
  id_form    = "name:TABLE/index:INDEX/ACCOUNT_ID"
  offer_only = true
}
