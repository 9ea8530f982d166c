provider "aws" {
  region = "eu-west-1"
}

resource "aws_vpc" "this" {
  cidr_block                       = "10.0.0.0/16"
  assign_generated_ipv6_cidr_block = true
  enable_dns_hostnames             = true
  tags                             = { Name = "this" }
}

resource "aws_eip" "nat" {
  count = 2

  domain = "vpc"
  tags   = { Name = "nat" }
}

resource "aws_internet_gateway" "this" {
  vpc_id = aws_vpc.this.id
}

resource "aws_vpc_ipv4_cidr_block_association" "this" {
  vpc_id     = aws_vpc.this.id
  cidr_block = "10.1.0.0/16"
}

resource "aws_subnet" "this" {
  count = 2

  vpc_id                  = aws_vpc.this.id
  cidr_block              = "10.0.${count.index}.0/24"
  map_public_ip_on_launch = count.index == 0
}

resource "aws_route_table" "private" {
  count = 2

  vpc_id = aws_vpc.this.id
}

resource "aws_route_table" "public" {
  vpc_id = aws_vpc.this.id

  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = aws_internet_gateway.this.id
  }
}

resource "aws_nat_gateway" "this" {
  allocation_id = aws_eip.nat[0].id
  subnet_id     = aws_subnet.this[0].id
  tags          = { Name = "this" }
}

resource "aws_route" "ipv4" {
  route_table_id         = aws_route_table.private[0].id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.this.id
}

resource "aws_route" "ipv6" {
  route_table_id              = aws_route_table.private[0].id
  destination_ipv6_cidr_block = "::/0"
  gateway_id                  = aws_internet_gateway.this.id
}

resource "aws_route_table_association" "subnet" {
  count = 2

  route_table_id = aws_route_table.private[0].id
  subnet_id      = aws_subnet.this[count.index].id
}

resource "aws_route_table_association" "gateway" {
  route_table_id = aws_route_table.private[1].id
  gateway_id     = aws_internet_gateway.this.id
}

resource "aws_network_acl" "empty" {
  vpc_id = aws_vpc.this.id
}

resource "aws_network_acl" "inline" {
  vpc_id     = aws_vpc.this.id
  subnet_ids = [aws_subnet.this[0].id]

  ingress {
    rule_no    = 100
    action     = "allow"
    protocol   = "tcp"
    from_port  = 443
    to_port    = 443
    cidr_block = "10.0.0.0/16"
  }
}

resource "aws_network_acl_rule" "this" {
  for_each = { tcp = false, "-1" = true }

  network_acl_id = aws_network_acl.empty.id
  egress         = each.value
  rule_number    = 100
  rule_action    = "allow"
  protocol       = each.key
  from_port      = 0
  to_port        = 0
  cidr_block     = "10.0.0.0/16"
}

resource "aws_network_acl_association" "this" {
  network_acl_id = aws_network_acl.empty.id
  subnet_id      = aws_subnet.this[1].id
}

resource "aws_vpc_dhcp_options_association" "this" {
  vpc_id          = aws_vpc.this.id
  dhcp_options_id = "default"
}

# moto forgets the name.
resource "aws_ec2_managed_prefix_list" "this" {
  name           = "offices"
  address_family = "IPv4"
  max_entries    = 5
  tags           = { Name = "offices" }
}

resource "aws_ec2_managed_prefix_list_entry" "this" {
  prefix_list_id = aws_ec2_managed_prefix_list.this.id
  cidr           = "192.0.2.0/24"
}

resource "aws_flow_log" "this" {
  vpc_id          = aws_vpc.this.id
  traffic_type    = "ALL"
  log_destination = aws_cloudwatch_log_group.flows.arn
  iam_role_arn    = "arn:aws:iam::123456789012:role/flows"
  tags            = { Name = "this" }
}

resource "aws_cloudwatch_log_group" "flows" {
  name = "flows"
}

resource "aws_default_security_group" "this" {
  vpc_id = aws_vpc.this.id
}

resource "aws_default_route_table" "this" {
  default_route_table_id = aws_vpc.this.default_route_table_id
}

resource "aws_default_network_acl" "this" {
  default_network_acl_id = aws_vpc.this.default_network_acl_id

  lifecycle {
    ignore_changes = [subnet_ids]
  }
}

resource "aws_default_vpc" "this" {}

resource "aws_default_subnet" "this" {
  availability_zone = "eu-west-1a"
}
