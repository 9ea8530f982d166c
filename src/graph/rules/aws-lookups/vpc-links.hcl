# Peering and site-to-site VPN.

# Two VPCs can have only one live connection.
lookup "aws_vpc_peering_connection" {
  data "aws_vpc_peering_connections" "found" {
    filter {
      name   = "requester-vpc-info.vpc-id"
      values = [planned.vpc_id]
    }
    filter {
      name   = "accepter-vpc-info.vpc-id"
      values = [planned.peer_vpc_id]
    }
  }
  import_ids = data.aws_vpc_peering_connections.found.ids
  match      = contains(["initiating-request", "pending-acceptance", "provisioning", "active"], found.accept_status)
  unique     = true
  ready      = contains(["pending-acceptance", "active"], found.accept_status)
}

# The create accepts the connection only if that is still to do.
lookup "aws_vpc_peering_connection_accepter" {
  repeat    = true
  import_id = planned.vpc_peering_connection_id
}

lookup "aws_vpc_peering_connection_options" {
  repeat    = true
  import_id = planned.vpc_peering_connection_id
}

# CreateCustomerGateway answers an identical request with the gateway that exists.
lookup "aws_customer_gateway" {
  repeat = true
}

# A read goes by the arguments, and nothing uses the id.
lookup "aws_vpn_gateway_attachment" {
  read = { id = "vpn-attachment-${planned.vpn_gateway_id}-${planned.vpc_id}" }
}

lookup "aws_vpn_gateway_route_propagation" {
  read       = { id = "${planned.vpn_gateway_id}_${planned.route_table_id}" }
  offer_only = true
}

lookup "aws_vpn_connection_route" {
  read       = { id = "${planned.destination_cidr_block}:${planned.vpn_connection_id}" }
  offer_only = true
}
