# An operation cited here is described in the API reference of its service, as botocore 1.43 carries it.
# A name is unique only within a region, so a match by name compares `region` too.

# Lambda, DeleteFunction: with no version named, every alias goes too. With `skip_destroy` the provider makes no call.
# An alias may give its function by name or by ARN.
cascade {
  child     = "aws_lambda_alias"
  container = "aws_lambda_function"
  match     = { function_name = "function_name", region = "region" }
  when      = container.skip_destroy != true
}

cascade {
  child     = "aws_lambda_alias"
  container = "aws_lambda_function"
  match     = { function_name = "arn" }
  when      = container.skip_destroy != true
}

# EC2 Auto Scaling, DeleteAutoScalingGroup: the scaling policies go too, and so does any alarm that is left with no
# action. DeletePolicy spares such an alarm, so only a target-tracking policy, which owns its alarms, may go this way.
cascade {
  child     = "aws_autoscaling_policy"
  container = "aws_autoscaling_group"
  match     = { autoscaling_group_name = "name", region = "region" }
  when      = child.policy_type == "TargetTrackingScaling"
}

# Application Auto Scaling, DeregisterScalableTarget: its scaling policies and scheduled actions go too.
cascade {
  child     = "aws_appautoscaling_policy"
  container = "aws_appautoscaling_target"
  match = {
    service_namespace  = "service_namespace"
    resource_id        = "resource_id"
    scalable_dimension = "scalable_dimension"
    region             = "region"
  }
}

cascade {
  child     = "aws_appautoscaling_scheduled_action"
  container = "aws_appautoscaling_target"
  match = {
    service_namespace  = "service_namespace"
    resource_id        = "resource_id"
    scalable_dimension = "scalable_dimension"
    region             = "region"
  }
}

# DynamoDB, DeleteTable: every item goes too. That speaks of one region, and a replica holds the items in another.
cascade {
  child     = "aws_dynamodb_table_item"
  container = "aws_dynamodb_table"
  match     = { table_name = "name", region = "region" }
  when      = length(container.replica) == 0
}

# EC2, DeleteSecurityGroup, and https://docs.aws.amazon.com/AWSEC2/latest/UserGuide/deleting-security-group.html:
# they list what must go before a group, and its own rules, which exist only as part of it, are not listed.
# A rule that names another group is: it blocks that group's deletion, so it keeps its call.
cascade {
  child     = "aws_security_group_rule"
  container = "aws_security_group"
  match     = { security_group_id = "id", region = "region" }
  when      = coalesce(child.source_security_group_id, container.id) == container.id
}

cascade {
  child     = "aws_vpc_security_group_ingress_rule"
  container = "aws_security_group"
  match     = { security_group_id = "id", region = "region" }
  when      = coalesce(child.referenced_security_group_id, container.id) == container.id
}

cascade {
  child     = "aws_vpc_security_group_egress_rule"
  container = "aws_security_group"
  match     = { security_group_id = "id", region = "region" }
  when      = coalesce(child.referenced_security_group_id, container.id) == container.id
}

# EC2, DeleteRouteTable, and "Delete a route table" in the Amazon VPC User Guide: only associations must go first.
# A route exists only as an entry of its table.
cascade {
  child     = "aws_route"
  container = "aws_route_table"
  match     = { route_table_id = "id", region = "region" }
}
