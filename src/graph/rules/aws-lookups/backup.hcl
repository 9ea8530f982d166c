lookup "aws_backup_vault" {
  import_id = planned.name
}

# Every vault reads as having one, and the put overwrites it.
lookup "aws_backup_vault_lock_configuration" {
  repeat    = true
  import_id = planned.backup_vault_name
}

lookup "aws_backup_vault_notifications" {
  import_id  = planned.backup_vault_name
  offer_only = true
}

lookup "aws_backup_vault_policy" {
  import_id  = planned.backup_vault_name
  offer_only = true
}

lookup "aws_backup_plan" {
  when = try(length(planned.tags_all), 0) > 0
  data "aws_resourcegroupstaggingapi_resources" "tagged" {
    resource_type_filters = ["backup:backup-plan"]
    dynamic "tag_filter" {
      for_each = planned.tags_all
      content {
        key    = tag_filter.key
        values = compact([tag_filter.value])
      }
    }
  }
  import_ids = [for it in data.aws_resourcegroupstaggingapi_resources.tagged.resource_tag_mapping_list : regex("[^:]+$", it.resource_arn)]
  offer_only = true
}

lookup "aws_backup_selection" {
  id_form    = "PLAN_ID|SELECTION_ID"
  offer_only = true
}

lookup "aws_backup_report_plan" {
  import_id = planned.name
}
