# A resource has one web ACL, and a web ACL one logging configuration. Each call overwrites.
lookup "aws_wafv2_web_acl_association" {
  import_id = "${planned.web_acl_arn},${planned.resource_arn}"
  repeat    = true
}

lookup "aws_wafv2_web_acl_logging_configuration" {
  import_id = planned.resource_arn
  repeat    = true
}

# The data sources below fail where they find nothing.
lookup "aws_wafv2_web_acl" {
  when = planned.name != null
  data "aws_wafv2_web_acl" "named" {
    name  = planned.name
    scope = planned.scope
  }
  import_id  = "${data.aws_wafv2_web_acl.named.id}/${planned.name}/${planned.scope}"
  id_form    = "ID/NAME/SCOPE"
  offer_only = true
}

lookup "aws_wafv2_ip_set" {
  when = planned.name != null
  data "aws_wafv2_ip_set" "named" {
    name  = planned.name
    scope = planned.scope
  }
  import_id  = "${data.aws_wafv2_ip_set.named.id}/${planned.name}/${planned.scope}"
  id_form    = "ID/NAME/SCOPE"
  offer_only = true
}

lookup "aws_wafv2_regex_pattern_set" {
  when = planned.name != null
  data "aws_wafv2_regex_pattern_set" "named" {
    name  = planned.name
    scope = planned.scope
  }
  import_id  = "${data.aws_wafv2_regex_pattern_set.named.id}/${planned.name}/${planned.scope}"
  id_form    = "ID/NAME/SCOPE"
  offer_only = true
}

lookup "aws_wafv2_rule_group" {
  when = planned.name != null
  data "aws_wafv2_rule_group" "named" {
    name  = planned.name
    scope = planned.scope
  }
  import_id  = "${data.aws_wafv2_rule_group.named.id}/${planned.name}/${planned.scope}"
  id_form    = "ID/NAME/SCOPE"
  offer_only = true
}
