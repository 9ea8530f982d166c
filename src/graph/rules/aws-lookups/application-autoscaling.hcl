lookup "aws_appautoscaling_target" {
  import_id  = "${planned.service_namespace}/${planned.resource_id}/${planned.scalable_dimension}"
  offer_only = true
}

# PutScalingPolicy and PutScheduledAction update what has the same name.
lookup "aws_appautoscaling_policy" {
  repeat = true
}

# A scheduled action cannot be imported.
lookup "aws_appautoscaling_scheduled_action" {
  read   = { id = "${planned.name}-${planned.service_namespace}-${planned.resource_id}" }
  repeat = true
}
