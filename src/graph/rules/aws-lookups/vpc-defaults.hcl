# The objects that AWS makes by itself. Their "create" takes the object over and sets it up, so it can be repeated.

# Importing one makes version 6.46 of the provider panic.
lookup "aws_default_vpc" {
  repeat = true
  data "aws_vpcs" "found" {
    filter {
      name   = "is-default"
      values = ["true"]
    }
  }
  read = { id = one(data.aws_vpcs.found.ids) }
}

lookup "aws_default_subnet" {
  repeat = true
  data "aws_subnets" "found" {
    filter {
      name   = "default-for-az"
      values = ["true"]
    }
    filter {
      name   = "availability-zone"
      values = [planned.availability_zone]
    }
  }
  import_ids = data.aws_subnets.found.ids
  unique     = true
}

lookup "aws_default_security_group" {
  repeat = true
  data "aws_vpcs" "parent" {
    filter {
      name   = planned.vpc_id != null ? "vpc-id" : "is-default"
      values = [coalesce(planned.vpc_id, "true")]
    }
  }
  data "aws_security_groups" "found" {
    filter {
      name   = "group-name"
      values = ["default"]
    }
    filter {
      name   = "vpc-id"
      values = [one(data.aws_vpcs.parent.ids)]
    }
  }
  import_ids = data.aws_security_groups.found.ids
  unique     = true
}

lookup "aws_default_network_acl" {
  repeat    = true
  import_id = planned.default_network_acl_id
}

lookup "aws_default_route_table" {
  repeat  = true
  read    = { id = planned.default_route_table_id }
  id_form = "VPC_ID"
}
