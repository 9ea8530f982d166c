lookup "aws_cloudwatch_composite_alarm" {
  import_id  = planned.alarm_name
  offer_only = true
}

lookup "aws_cloudwatch_dashboard" {
  import_id  = planned.dashboard_name
  offer_only = true
}
