# Security groups and their rules.

# AWS gives a new group a rule that allows all egress, and the create revokes it with later calls. Where the plan does
# not manage `egress`, no diff would show that rule, so a group that still has it is replaced.
lookup "aws_security_group" {
  when = planned.name != null && planned.vpc_id != null
  data "aws_security_groups" "found" {
    filter {
      name   = "vpc-id"
      values = [planned.vpc_id]
    }
    filter {
      name   = "group-name"
      values = [planned.name]
    }
  }
  import_ids = data.aws_security_groups.found.ids
  unique     = true
  replace    = planned.egress == null && length(found.egress) > 0
}

lookup "aws_security_group" {
  when = planned.name != null
  data "aws_vpc" "default" {
    default = true
  }
  data "aws_security_groups" "found" {
    filter {
      name   = "vpc-id"
      values = [data.aws_vpc.default.id]
    }
    filter {
      name   = "group-name"
      values = [planned.name]
    }
  }
  import_ids = data.aws_security_groups.found.ids
  unique     = true
  replace    = planned.egress == null && length(found.egress) > 0
}

# The name is generated. A plan without `ingress` would not remove the rules of a look-alike.
lookup "aws_security_group" {
  data "aws_security_groups" "found" {
    dynamic "filter" {
      for_each = planned.vpc_id[*]
      content {
        name   = "vpc-id"
        values = [filter.value]
      }
    }
    filter {
      name   = "group-name"
      values = ["${coalesce(planned.name_prefix, "terraform-")}*"]
    }
  }
  import_ids = data.aws_security_groups.found.ids
  match      = planned.ingress != null || length(found.ingress) == 0
  replace    = planned.egress == null && length(found.egress) > 0
}

# A read finds the rule by its arguments. Given an id with an underscore, as after an import, it works out the real one.
lookup "aws_security_group_rule" {
  read    = { id = "${planned.security_group_id}_${planned.type}" }
  id_form = "GROUP_ID_TYPE_PROTOCOL_FROMPORT_TOPORT_SOURCE[_SOURCE...]"
}

# An update can change all that tells these rules apart, so `match` compares it, spelt as AWS does: the protocol, the
# ports where the protocol has any, and the other side. A rule of the other direction reads as not there.
lookup "aws_vpc_security_group_ingress_rule" {
  data "aws_vpc_security_group_rules" "found" {
    filter {
      name   = "group-id"
      values = [planned.security_group_id]
    }
  }
  import_ids = data.aws_vpc_security_group_rules.found.ids
  match = length(distinct([
    for rule in [planned, found] : jsonencode([
      lookup({ "1" = "icmp", "6" = "tcp", "17" = "udp", "58" = "icmpv6", all = "-1" }, lower(rule.ip_protocol), lower(rule.ip_protocol)),
      [for port in [rule.from_port, rule.to_port] : coalesce(port, -1) if contains(["icmp", "tcp", "udp", "icmpv6"], found.ip_protocol)],
      try(cidrsubnet(coalesce(rule.cidr_ipv4, rule.cidr_ipv6), 0, 0), rule.prefix_list_id),
      try(regex("sg-.*", rule.referenced_security_group_id), null),
    ])
  ])) == 1
  unique = true
}

lookup "aws_vpc_security_group_egress_rule" {
  data "aws_vpc_security_group_rules" "found" {
    filter {
      name   = "group-id"
      values = [planned.security_group_id]
    }
  }
  import_ids = data.aws_vpc_security_group_rules.found.ids
  match = length(distinct([
    for rule in [planned, found] : jsonencode([
      lookup({ "1" = "icmp", "6" = "tcp", "17" = "udp", "58" = "icmpv6", all = "-1" }, lower(rule.ip_protocol), lower(rule.ip_protocol)),
      [for port in [rule.from_port, rule.to_port] : coalesce(port, -1) if contains(["icmp", "tcp", "udp", "icmpv6"], found.ip_protocol)],
      try(cidrsubnet(coalesce(rule.cidr_ipv4, rule.cidr_ipv6), 0, 0), rule.prefix_list_id),
      try(regex("sg-.*", rule.referenced_security_group_id), null),
    ])
  ])) == 1
  unique = true
}
