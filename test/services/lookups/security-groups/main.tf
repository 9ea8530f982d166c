provider "aws" {
  region = "eu-west-1"
}

data "aws_vpc" "default" {
  default = true
}

resource "aws_security_group" "named" {
  name   = "named"
  vpc_id = data.aws_vpc.default.id
}

resource "aws_security_group" "in_default_vpc" {
  name = "in-default-vpc"

  egress {
    protocol    = "-1"
    from_port   = 0
    to_port     = 0
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group" "prefixed" {
  count = 2

  name_prefix = "web-"
  vpc_id      = data.aws_vpc.default.id
  tags        = { Name = "web" }
}

resource "aws_security_group" "unnamed" {
  tags = { Name = "unnamed" }

  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["10.0.0.0/8"]
  }
}

resource "aws_security_group_rule" "this" {
  for_each = {
    ranges = { type = "ingress", protocol = "tcp", port = 22, ranges = ["10.2.0.0/16", "10.1.0.0/16"] }
    group  = { type = "ingress", protocol = "tcp", port = 80, group = aws_security_group.prefixed[0].id }
    self   = { type = "ingress", protocol = "17", port = 53, self = true }
    all    = { type = "egress", protocol = "-1", port = 0, ranges = ["0.0.0.0/0"] }
  }

  security_group_id        = aws_security_group.named.id
  description              = each.key
  type                     = each.value.type
  protocol                 = each.value.protocol
  from_port                = each.value.port
  to_port                  = each.value.port
  cidr_blocks              = try(each.value.ranges, null)
  source_security_group_id = try(each.value.group, null)
  self                     = try(each.value.self, null)
}

locals {
  rules = {
    http  = { protocol = "tcp", port = 80, ipv4 = "10.0.0.0/8" }
    https = { protocol = "tcp", port = 443, ipv4 = "10.0.0.0/8" }
    ipv6  = { protocol = "tcp", port = 443, ipv6 = "::/0" }
    group = { protocol = "tcp", port = 443, group = aws_security_group.named.id }
    all   = { protocol = "-1", ipv4 = "10.0.0.0/8" }
  }
}

resource "aws_vpc_security_group_ingress_rule" "this" {
  for_each = local.rules

  security_group_id            = aws_security_group.prefixed[1].id
  ip_protocol                  = each.value.protocol
  from_port                    = try(each.value.port, null)
  to_port                      = try(each.value.port, null)
  cidr_ipv4                    = try(each.value.ipv4, null)
  cidr_ipv6                    = try(each.value.ipv6, null)
  referenced_security_group_id = try(each.value.group, null)
}

resource "aws_vpc_security_group_egress_rule" "this" {
  for_each = local.rules

  security_group_id            = aws_security_group.prefixed[1].id
  ip_protocol                  = each.value.protocol
  from_port                    = try(each.value.port, null)
  to_port                      = try(each.value.port, null)
  cidr_ipv4                    = try(each.value.ipv4, null)
  cidr_ipv6                    = try(each.value.ipv6, null)
  referenced_security_group_id = try(each.value.group, null)
}
