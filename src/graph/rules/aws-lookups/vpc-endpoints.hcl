# VPC endpoints.

lookup "aws_vpc_endpoint" {
  list {}
  match = !contains(["deleting", "deleted"], lower(found.state))
  ready = lower(found.state) != "pending"
}

lookup "aws_vpc_endpoint_policy" {
  repeat    = true
  import_id = planned.vpc_endpoint_id
}

lookup "aws_vpc_endpoint_route_table_association" {
  import_id = "${planned.vpc_endpoint_id}/${planned.route_table_id}"
}

lookup "aws_vpc_endpoint_subnet_association" {
  import_id = "${planned.vpc_endpoint_id}/${planned.subnet_id}"
}

# The default group is removed by a second call, which no diff shows.
lookup "aws_vpc_endpoint_security_group_association" {
  import_id = "${planned.vpc_endpoint_id}/${planned.security_group_id}"
  replace   = planned.replace_default_association == true
}
