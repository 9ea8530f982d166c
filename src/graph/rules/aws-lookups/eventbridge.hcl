lookup "aws_cloudwatch_event_bus" {
  import_id = planned.name
}

# PutPermission overwrites the whole policy, or the statement of the same id.
lookup "aws_cloudwatch_event_bus_policy" {
  import_id = planned.event_bus_name
  repeat    = true
}

lookup "aws_cloudwatch_event_permission" {
  import_id = planned.event_bus_name == "default" ? planned.statement_id : "${planned.event_bus_name}/${planned.statement_id}"
  repeat    = true
}

# PutRule overwrites the rule of the same name. A rule's identity leaves out its bus, so it cannot serve.
lookup "aws_cloudwatch_event_rule" {
  when      = planned.name != null
  import_id = planned.event_bus_name == "default" ? planned.name : "${planned.event_bus_name}/${planned.name}"
  repeat    = true
}

# The list has only the rules of the default bus.
lookup "aws_cloudwatch_event_rule" {
  when       = planned.name == null && planned.event_bus_name != "default"
  id_form    = "EVENT_BUS_NAME/NAME"
  offer_only = true
}

# PutTargets overwrites the target of the same id.
lookup "aws_cloudwatch_event_target" {
  when   = planned.target_id != null
  repeat = true
}

lookup "aws_cloudwatch_event_target" {
  when = planned.target_id == null
  list {}
  match   = found.arn == planned.arn
  id_form = "EVENT_BUS_NAME/RULE/TARGET_ID"
}

lookup "aws_cloudwatch_event_archive" {
  import_id = planned.name
}

lookup "aws_cloudwatch_event_connection" {
  import_id = planned.name
}

lookup "aws_cloudwatch_event_api_destination" {
  import_id = planned.name
}

lookup "aws_scheduler_schedule_group" {
  when      = planned.name != null
  import_id = planned.name
}

lookup "aws_scheduler_schedule" {
  when      = planned.name != null
  import_id = "${coalesce(planned.group_name, "default")}/${planned.name}"
}

lookup "aws_pipes_pipe" {
  when      = planned.name != null
  import_id = planned.name
}

lookup "aws_schemas_schema" {
  import_id  = "${planned.name}/${planned.registry_name}"
  offer_only = true
}

lookup "aws_schemas_registry_policy" {
  import_id  = planned.registry_name
  offer_only = true
}
