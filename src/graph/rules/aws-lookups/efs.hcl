# No data source lists file systems, but the call that makes one also tags it. The tagging API lags behind.
lookup "aws_efs_file_system" {
  when = try(length(planned.tags_all), 0) > 0
  data "aws_resourcegroupstaggingapi_resources" "tagged" {
    resource_type_filters = ["elasticfilesystem:file-system"]
    dynamic "tag_filter" {
      for_each = planned.tags_all
      content {
        key    = tag_filter.key
        values = compact([tag_filter.value])
      }
    }
  }
  import_ids   = [for it in data.aws_resourcegroupstaggingapi_resources.tagged.resource_tag_mapping_list : basename(it.resource_arn)]
  shows_within = "2m"
}

# This data source fails where there is no such file system.
lookup "aws_efs_file_system" {
  when = planned.creation_token != null
  data "aws_efs_file_system" "by_token" {
    creation_token = planned.creation_token
  }
  import_ids = [data.aws_efs_file_system.by_token.file_system_id]
  offer_only = true
}

# EFS writes both ids into the description of a mount target's network interface.
lookup "aws_efs_mount_target" {
  data "aws_network_interface" "of_target" {
    filter {
      name   = "subnet-id"
      values = [planned.subnet_id]
    }
    filter {
      name   = "description"
      values = ["*${planned.file_system_id}*"]
    }
  }
  import_ids = regexall("fsmt-[0-9a-f]+", data.aws_network_interface.of_target.description)
  offer_only = true
}

lookup "aws_efs_access_point" {
  data "aws_efs_access_points" "of_file_system" {
    file_system_id = planned.file_system_id
  }
  import_ids = data.aws_efs_access_points.of_file_system.ids
}

lookup "aws_efs_file_system_policy" {
  repeat    = true
  import_id = planned.file_system_id
}

lookup "aws_efs_backup_policy" {
  import_id  = planned.file_system_id
  offer_only = true
}

lookup "aws_efs_replication_configuration" {
  import_id  = planned.source_file_system_id
  offer_only = true
}
