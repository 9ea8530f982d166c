# EC2 Auto Scaling.

# A group with initial hooks is made with a size of zero, and gets its size once it has them. No read returns the hooks.
lookup "aws_autoscaling_group" {
  when      = planned.name != null
  import_id = planned.name
  replace   = length(planned.initial_lifecycle_hook) > 0 && found.max_size == 0
}

lookup "aws_autoscaling_group" {
  data "aws_autoscaling_groups" "all" {}
  import_ids = [
    for name in data.aws_autoscaling_groups.all.names : name
    if startswith(name, coalesce(planned.name_prefix, "terraform-"))
  ]
  replace = length(planned.initial_lifecycle_hook) > 0 && found.max_size == 0
}

lookup "aws_launch_configuration" {
  when      = planned.name != null
  import_id = planned.name
}

lookup "aws_autoscaling_policy" {
  repeat    = true
  import_id = "${planned.autoscaling_group_name}/${planned.name}"
}

lookup "aws_autoscaling_schedule" {
  repeat    = true
  import_id = "${planned.autoscaling_group_name}/${planned.scheduled_action_name}"
}

lookup "aws_autoscaling_lifecycle_hook" {
  repeat    = true
  import_id = "${planned.autoscaling_group_name}/${planned.name}"
}

lookup "aws_autoscaling_group_tag" {
  repeat    = true
  import_id = "${planned.autoscaling_group_name},${planned.tag[0].key}"
}

# A read goes by the arguments, and nothing uses the id.
lookup "aws_autoscaling_attachment" {
  read = { id = "${planned.autoscaling_group_name}-${coalesce(planned.elb, planned.lb_target_group_arn)}" }
}

lookup "aws_autoscaling_traffic_source_attachment" {
  read       = { id = join(",", [planned.autoscaling_group_name, planned.traffic_source[0].type, planned.traffic_source[0].identifier]) }
  offer_only = true
}

lookup "aws_autoscaling_notification" {
  read       = { id = planned.topic_arn }
  offer_only = true
}
