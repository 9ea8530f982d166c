lookup "aws_db_instance" {
  when      = planned.identifier != null
  import_id = planned.identifier
  ready     = contains(["available", "storage-optimization"], found.status)
}

lookup "aws_db_instance" {
  when = planned.identifier == null
  data "aws_db_instances" "all" {}
  import_ids = [for name in coalesce(data.aws_db_instances.all.instance_identifiers, []) : name if startswith(name, coalesce(planned.identifier_prefix, "terraform-"))]
  ready      = contains(["available", "storage-optimization"], found.status)
  id_form    = "IDENTIFIER"
}

lookup "aws_rds_cluster" {
  when      = planned.cluster_identifier != null
  import_id = planned.cluster_identifier
}

lookup "aws_rds_cluster" {
  when = planned.cluster_identifier == null
  data "aws_rds_clusters" "all" {}
  import_ids = [for name in coalesce(data.aws_rds_clusters.all.cluster_identifiers, []) : name if startswith(name, coalesce(planned.cluster_identifier_prefix, "tf-"))]
}

# The provider does not give the status of a cluster's instance, but one that is being created has no endpoint yet.
lookup "aws_rds_cluster_instance" {
  when      = planned.identifier != null
  import_id = planned.identifier
  ready     = found.endpoint != null && found.endpoint != ""
}

lookup "aws_rds_cluster_instance" {
  when = planned.identifier == null
  data "aws_db_instances" "of_cluster" {
    filter {
      name   = "db-cluster-id"
      values = [planned.cluster_identifier]
    }
  }
  import_ids = [for name in coalesce(data.aws_db_instances.of_cluster.instance_identifiers, []) : name if startswith(name, coalesce(planned.identifier_prefix, "tf-"))]
  ready      = found.endpoint != null && found.endpoint != ""
}

lookup "aws_rds_global_cluster" {
  import_id = planned.global_cluster_identifier
}

lookup "aws_rds_cluster_endpoint" {
  import_id  = planned.cluster_endpoint_identifier
  offer_only = true
}

lookup "aws_rds_cluster_activity_stream" {
  import_id  = planned.resource_arn
  offer_only = true
}

# Nothing lists these groups, so one with a generated name can be found only by its tags.
lookup "aws_db_parameter_group" {
  when      = planned.name != null
  import_id = planned.name
}

lookup "aws_db_parameter_group" {
  when = planned.name == null && try(length(planned.tags_all), 0) > 0
  data "aws_resourcegroupstaggingapi_resources" "tagged" {
    resource_type_filters = ["rds:pg"]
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

lookup "aws_rds_cluster_parameter_group" {
  when      = planned.name != null
  import_id = planned.name
}

lookup "aws_rds_cluster_parameter_group" {
  when = planned.name == null && try(length(planned.tags_all), 0) > 0
  data "aws_resourcegroupstaggingapi_resources" "tagged" {
    resource_type_filters = ["rds:cluster-pg"]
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

lookup "aws_db_option_group" {
  when      = planned.name != null
  import_id = planned.name
}

lookup "aws_db_option_group" {
  when = planned.name == null && try(length(planned.tags_all), 0) > 0
  data "aws_resourcegroupstaggingapi_resources" "tagged" {
    resource_type_filters = ["rds:og"]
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

lookup "aws_db_event_subscription" {
  when      = planned.name != null
  import_id = planned.name
}

lookup "aws_db_instance_role_association" {
  import_id = "${planned.db_instance_identifier},${planned.role_arn}"
}

lookup "aws_rds_cluster_role_association" {
  import_id = "${planned.db_cluster_identifier},${planned.role_arn}"
}

lookup "aws_db_snapshot" {
  import_id = planned.db_snapshot_identifier
  ready     = found.status == "available"
}

lookup "aws_db_cluster_snapshot" {
  import_id = planned.db_cluster_snapshot_identifier
  ready     = found.status == "available"
}

lookup "aws_db_proxy" {
  import_id = planned.name
}

# The group comes with its proxy, and the create only modifies it.
lookup "aws_db_proxy_default_target_group" {
  repeat    = true
  import_id = planned.db_proxy_name
}

lookup "aws_db_proxy_target" {
  import_id = "${planned.db_proxy_name}/${planned.target_group_name}/${planned.db_instance_identifier != null ? "RDS_INSTANCE" : "TRACKED_CLUSTER"}/${coalesce(planned.db_instance_identifier, planned.db_cluster_identifier)}"
}

lookup "aws_db_proxy_endpoint" {
  import_id  = "${planned.db_proxy_name}/${planned.db_proxy_endpoint_name}"
  offer_only = true
}
