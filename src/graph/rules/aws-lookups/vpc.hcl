# VPCs, subnets, gateways, routes and network ACLs.

lookup "aws_vpc" {
  data "aws_vpcs" "found" {
    filter {
      name   = "is-default"
      values = ["false"]
    }
    dynamic "filter" {
      for_each = planned.cidr_block[*]
      content {
        name   = "cidr"
        values = [filter.value]
      }
    }
  }
  import_ids = data.aws_vpcs.found.ids
}

lookup "aws_vpc_ipv4_cidr_block_association" {
  when = planned.cidr_block != null
  data "aws_vpc" "parent" {
    id = planned.vpc_id
  }
  import_ids = [
    for it in data.aws_vpc.parent.cidr_block_associations : it.association_id
    if it.cidr_block == planned.cidr_block && contains(["associating", "associated"], it.state)
  ]
  unique = true
  ready  = contains([for it in data.aws_vpc.parent.cidr_block_associations : it.association_id if it.state == "associated"], found.id)
}

# The subnets of a VPC cannot overlap.
lookup "aws_subnet" {
  when = planned.cidr_block != null
  data "aws_subnets" "found" {
    filter {
      name   = "vpc-id"
      values = [planned.vpc_id]
    }
    filter {
      name   = "cidr-block"
      values = [planned.cidr_block]
    }
  }
  import_ids = data.aws_subnets.found.ids
  unique     = true
}

# A gateway is attached by a second call. An update could move one from another VPC, so those are ruled out here.
lookup "aws_internet_gateway" {
  list {}
  match = alltrue([for id in compact([found.vpc_id]) : id == planned.vpc_id])
}

lookup "aws_internet_gateway_attachment" {
  import_id = "${planned.internet_gateway_id}:${planned.vpc_id}"
}

# An address is associated by a second call, so it is free or is where the plan puts it.
lookup "aws_eip" {
  data "aws_eips" "found" {}
  import_ids = data.aws_eips.found.allocation_ids
  match = (
    length(compact([found.association_id])) == 0
    || (planned.instance != null && found.instance == planned.instance)
    || (planned.network_interface != null && found.network_interface == planned.network_interface)
  )
}

lookup "aws_eip_association" {
  data "aws_eip" "parent" {
    id        = planned.allocation_id
    public_ip = planned.allocation_id == null ? planned.public_ip : null
  }
  import_ids = compact([data.aws_eip.parent.association_id])
  unique     = true
}

lookup "aws_nat_gateway" {
  data "aws_nat_gateways" "found" {
    filter {
      name   = planned.subnet_id != null ? "subnet-id" : "vpc-id"
      values = [coalesce(planned.subnet_id, planned.vpc_id)]
    }
    filter {
      name   = "state"
      values = ["pending", "available"]
    }
  }
  data "aws_nat_gateways" "pending" {
    filter {
      name   = "state"
      values = ["pending"]
    }
  }
  import_ids = data.aws_nat_gateways.found.ids
  ready      = !contains(data.aws_nat_gateways.pending.ids, found.id)
}

# Filtering for tables that are not the main one would also leave out those with no association.
# A plan without `route` would not remove the routes of a look-alike, so a table may have only routes that are planned.
lookup "aws_route_table" {
  data "aws_route_tables" "all" {
    vpc_id = planned.vpc_id
  }
  data "aws_route_tables" "main" {
    vpc_id = planned.vpc_id
    filter {
      name   = "association.main"
      values = ["true"]
    }
  }
  import_ids = setsubtract(data.aws_route_tables.all.ids, data.aws_route_tables.main.ids)
  match = (
    length(found.route) <= try(length(planned.route), 0)
    && length(found.propagating_vgws) <= try(length(planned.propagating_vgws), 0)
  )
}

lookup "aws_route" {
  import_id = "${planned.route_table_id}_${coalesce(planned.destination_cidr_block, planned.destination_ipv6_cidr_block, planned.destination_prefix_list_id)}"
}

# Importing an association that is not there is an error.
lookup "aws_route_table_association" {
  when = planned.subnet_id != null && planned.subnet_id != ""
  data "aws_route_tables" "associated" {
    filter {
      name   = "association.subnet-id"
      values = [planned.subnet_id]
    }
  }
  import_ids = [for id in data.aws_route_tables.associated.ids : "${planned.subnet_id}/${id}" if id == planned.route_table_id]
  unique     = true
  id_form    = "SUBNET_ID/ROUTE_TABLE_ID"
}

lookup "aws_route_table_association" {
  data "aws_route_table" "parent" {
    route_table_id = planned.route_table_id
  }
  import_ids = [
    for it in data.aws_route_table.parent.associations : "${it.gateway_id}/${planned.route_table_id}"
    if it.gateway_id == planned.gateway_id
  ]
  unique  = true
  id_form = "GATEWAY_ID/ROUTE_TABLE_ID"
}

# A plan that leaves out subnets or rules would not remove those of a look-alike.
lookup "aws_network_acl" {
  data "aws_network_acls" "found" {
    vpc_id = planned.vpc_id
    filter {
      name   = "default"
      values = ["false"]
    }
  }
  import_ids = data.aws_network_acls.found.ids
  match = (
    alltrue([for id in found.subnet_ids : try(contains(planned.subnet_ids, id), false)])
    && length(found.ingress) <= try(length(planned.ingress), 0)
    && length(found.egress) <= try(length(planned.egress), 0)
  )
}

lookup "aws_network_acl_rule" {
  import_id = "${planned.network_acl_id}:${planned.rule_number}:${planned.protocol}:${planned.egress == true}"
}

# A subnet always has one association, which the create replaces.
lookup "aws_network_acl_association" {
  repeat = true
}

lookup "aws_vpc_dhcp_options_association" {
  repeat    = true
  import_id = planned.vpc_id
  match     = found.dhcp_options_id == planned.dhcp_options_id
}

lookup "aws_ec2_managed_prefix_list" {
  data "aws_ec2_managed_prefix_lists" "found" {
    filter {
      name   = "prefix-list-name"
      values = [planned.name]
    }
  }
  import_ids = data.aws_ec2_managed_prefix_lists.found.ids
}

lookup "aws_ec2_managed_prefix_list_entry" {
  import_id = "${planned.prefix_list_id},${planned.cidr}"
}
