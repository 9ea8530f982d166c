# With allow_overwrite the create is an upsert. A read accepts the empty name of a zone's apex, and an import does not.
lookup "aws_route53_record" {
  when   = planned.allow_overwrite == true
  read   = { id = join("_", concat([planned.zone_id, lower(planned.name), planned.type], compact([planned.set_identifier]))) }
  repeat = true
}

lookup "aws_route53_record" {
  read = { id = join("_", concat([planned.zone_id, lower(planned.name), planned.type], compact([planned.set_identifier]))) }
}

# The identity cannot be imported without the VPC's region, which the plan may leave open.
lookup "aws_route53_zone_association" {
  data "aws_region" "this" {}
  import_id = "${planned.zone_id}:${planned.vpc_id}:${coalesce(planned.vpc_region, data.aws_region.this.region)}"
}

lookup "aws_route53_key_signing_key" {
  import_id  = "${planned.hosted_zone_id},${planned.name}"
  offer_only = true
}

lookup "aws_route53_hosted_zone_dnssec" {
  import_id  = planned.hosted_zone_id
  offer_only = true
}

# A VPC is associated with a rule at most once.
lookup "aws_route53_resolver_rule_association" {
  list {}
  match  = found.resolver_rule_id == planned.resolver_rule_id && found.vpc_id == planned.vpc_id
  unique = true
}

lookup "aws_route53_resolver_firewall_rule" {
  when       = planned.firewall_domain_list_id != null
  import_id  = "${planned.firewall_rule_group_id}:${planned.firewall_domain_list_id}"
  offer_only = true
}

# The data sources below fail where they find nothing.
lookup "aws_route53_resolver_endpoint" {
  when = planned.name != null
  data "aws_route53_resolver_endpoint" "named" {
    filter {
      name   = "Name"
      values = [planned.name]
    }
  }
  import_id  = data.aws_route53_resolver_endpoint.named.id
  offer_only = true
}

lookup "aws_route53_resolver_query_log_config" {
  data "aws_route53_resolver_query_log_config" "named" {
    filter {
      name   = "Name"
      values = [planned.name]
    }
  }
  import_id  = data.aws_route53_resolver_query_log_config.named.id
  offer_only = true
}
