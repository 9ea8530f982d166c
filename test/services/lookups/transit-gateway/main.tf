provider "aws" {
  region = "eu-west-1"
}

data "aws_vpc" "default" {
  default = true
}

data "aws_subnet" "default" {
  for_each = toset(["a", "b"])

  availability_zone = "eu-west-1${each.key}"
  default_for_az    = true
}

resource "aws_ec2_transit_gateway" "this" {
  count = 2

  default_route_table_association = "disable"
  default_route_table_propagation = "disable"
  tags                            = { Name = "hub-${count.index}" }
}

# moto cannot delete it as the provider expects.
resource "aws_ec2_transit_gateway_vpc_attachment" "this" {
  transit_gateway_id = aws_ec2_transit_gateway.this[0].id
  vpc_id             = data.aws_vpc.default.id
  subnet_ids         = [data.aws_subnet.default["a"].id]
}

resource "aws_ec2_transit_gateway_peering_attachment" "this" {
  transit_gateway_id      = aws_ec2_transit_gateway.this[0].id
  peer_transit_gateway_id = aws_ec2_transit_gateway.this[1].id
  peer_region             = "eu-west-1"
}

resource "aws_ec2_transit_gateway_peering_attachment_accepter" "this" {
  transit_gateway_attachment_id = aws_ec2_transit_gateway_peering_attachment.this.id
}

resource "aws_ec2_transit_gateway_route_table" "this" {
  transit_gateway_id = aws_ec2_transit_gateway.this[0].id
}

resource "aws_ec2_transit_gateway_route" "this" {
  transit_gateway_route_table_id = aws_ec2_transit_gateway_route_table.this.id
  blackhole                      = true
  destination_cidr_block         = "10.9.0.0/16"
}

resource "aws_ec2_transit_gateway_route_table_association" "this" {
  transit_gateway_route_table_id = aws_ec2_transit_gateway_route_table.this.id
  transit_gateway_attachment_id  = aws_ec2_transit_gateway_vpc_attachment.this.id
}

resource "aws_ec2_transit_gateway_route_table_propagation" "this" {
  transit_gateway_route_table_id = aws_ec2_transit_gateway_route_table.this.id
  transit_gateway_attachment_id  = aws_ec2_transit_gateway_vpc_attachment.this.id
}
