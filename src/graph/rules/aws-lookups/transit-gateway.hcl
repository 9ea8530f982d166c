# What belongs to a transit gateway.

# A VPC can be attached to a gateway only once.
lookup "aws_ec2_transit_gateway_vpc_attachment" {
  data "aws_ec2_transit_gateway_vpc_attachments" "found" {
    filter {
      name   = "transit-gateway-id"
      values = [planned.transit_gateway_id]
    }
    filter {
      name   = "vpc-id"
      values = [planned.vpc_id]
    }
    filter {
      name   = "state"
      values = ["initiating", "initiatingRequest", "pendingAcceptance", "pending", "available", "modifying"]
    }
  }
  data "aws_ec2_transit_gateway_vpc_attachments" "usable" {
    filter {
      name   = "vpc-id"
      values = [planned.vpc_id]
    }
    filter {
      name   = "state"
      values = ["pendingAcceptance", "available"]
    }
  }
  import_ids = data.aws_ec2_transit_gateway_vpc_attachments.found.ids
  unique     = true
  ready      = contains(data.aws_ec2_transit_gateway_vpc_attachments.usable.ids, found.id)
}

lookup "aws_ec2_transit_gateway_peering_attachment" {
  data "aws_ec2_transit_gateway_peering_attachments" "found" {
    filter {
      name   = "transit-gateway-id"
      values = [planned.transit_gateway_id]
    }
  }
  import_ids = data.aws_ec2_transit_gateway_peering_attachments.found.ids
  match      = !contains(["failing", "failed", "rejecting", "rejected", "deleting", "deleted"], found.state)
  ready      = contains(["pendingAcceptance", "available"], found.state)
}

# The attachment is there before the create, which only accepts it.
lookup "aws_ec2_transit_gateway_peering_attachment_accepter" {
  data "aws_ec2_transit_gateway_peering_attachments" "accepted" {
    filter {
      name   = "state"
      values = ["pending", "available"]
    }
  }
  data "aws_ec2_transit_gateway_peering_attachments" "pending" {
    filter {
      name   = "state"
      values = ["pending"]
    }
  }
  import_ids = setintersection(data.aws_ec2_transit_gateway_peering_attachments.accepted.ids, [planned.transit_gateway_attachment_id])
  unique     = true
  ready      = !contains(data.aws_ec2_transit_gateway_peering_attachments.pending.ids, found.id)
}

# The gateway's default table is made by AWS.
lookup "aws_ec2_transit_gateway_route_table" {
  data "aws_ec2_transit_gateway_route_tables" "found" {
    filter {
      name   = "transit-gateway-id"
      values = [planned.transit_gateway_id]
    }
    filter {
      name   = "state"
      values = ["pending", "available"]
    }
  }
  data "aws_ec2_transit_gateway_route_tables" "pending" {
    filter {
      name   = "state"
      values = ["pending"]
    }
  }
  import_ids = data.aws_ec2_transit_gateway_route_tables.found.ids
  match      = !found.default_association_route_table && !found.default_propagation_route_table
  ready      = !contains(data.aws_ec2_transit_gateway_route_tables.pending.ids, found.id)
}

lookup "aws_ec2_transit_gateway_route" {
  import_id = "${planned.transit_gateway_route_table_id}_${planned.destination_cidr_block}"
}

lookup "aws_ec2_transit_gateway_route_table_association" {
  import_id = "${planned.transit_gateway_route_table_id}_${planned.transit_gateway_attachment_id}"
}

lookup "aws_ec2_transit_gateway_route_table_propagation" {
  import_id = "${planned.transit_gateway_route_table_id}_${planned.transit_gateway_attachment_id}"
}

lookup "aws_ec2_transit_gateway_prefix_list_reference" {
  import_id  = "${planned.transit_gateway_route_table_id}_${planned.prefix_list_id}"
  offer_only = true
}
