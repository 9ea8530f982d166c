# A group with a name has an identity. For a generated name, the list of all groups may be too long.
lookup "aws_cloudwatch_log_group" {
  when = planned.name == null
  data "aws_cloudwatch_log_groups" "named" {
    log_group_name_prefix = coalesce(planned.name_prefix, "terraform-")
  }
  import_ids = data.aws_cloudwatch_log_groups.named.log_group_names
}

# An import takes the region at the end of its id for a part of the stream's name.
lookup "aws_cloudwatch_log_stream" {
  read    = { id = planned.name }
  id_form = "LOG_GROUP_NAME:NAME"
}

# The creates of these five are puts, which overwrite what has the same name.
lookup "aws_cloudwatch_log_metric_filter" {
  repeat = true
}

lookup "aws_cloudwatch_log_subscription_filter" {
  repeat = true
}

lookup "aws_cloudwatch_log_destination" {
  import_id = planned.name
  repeat    = true
}

lookup "aws_cloudwatch_log_destination_policy" {
  import_id = planned.destination_name
  repeat    = true
}

# A policy for one resource is left out, since a second put must name the revision of the first.
lookup "aws_cloudwatch_log_resource_policy" {
  when      = planned.resource_arn == null
  import_id = planned.policy_name
  repeat    = true
}

lookup "aws_cloudwatch_log_resource_policy" {
  import_id  = planned.resource_arn
  offer_only = true
}

lookup "aws_cloudwatch_log_delivery_source" {
  import_id = planned.name
}

lookup "aws_cloudwatch_log_delivery_destination" {
  import_id = planned.name
}

lookup "aws_cloudwatch_log_delivery_destination_policy" {
  import_id = planned.delivery_destination_name
}

lookup "aws_cloudwatch_log_data_protection_policy" {
  import_id  = planned.log_group_name
  offer_only = true
}

lookup "aws_cloudwatch_log_index_policy" {
  import_id  = planned.log_group_name
  offer_only = true
}

lookup "aws_cloudwatch_log_account_policy" {
  import_id  = "${planned.policy_name}:${planned.policy_type}"
  offer_only = true
}
