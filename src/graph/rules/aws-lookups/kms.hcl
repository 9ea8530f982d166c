# A replica has the id of its primary key.
lookup "aws_kms_replica_key" {
  import_id  = basename(planned.primary_key_arn)
  offer_only = true
}

lookup "aws_kms_external_key" {
  when = try(length(planned.tags_all), 0) > 0
  data "aws_resourcegroupstaggingapi_resources" "tagged" {
    resource_type_filters = ["kms:key"]
    dynamic "tag_filter" {
      for_each = planned.tags_all
      content {
        key    = tag_filter.key
        values = compact([tag_filter.value])
      }
    }
  }
  import_ids = [for it in data.aws_resourcegroupstaggingapi_resources.tagged.resource_tag_mapping_list : basename(it.resource_arn)]
  offer_only = true
}

lookup "aws_kms_key_policy" {
  repeat    = true
  import_id = planned.key_id
}

lookup "aws_kms_grant" {
  id_form    = "KEY_ID:GRANT_ID"
  offer_only = true
}
