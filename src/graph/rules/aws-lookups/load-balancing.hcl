# Elastic Load Balancing. The provider can list the aws_lb types, but not their other names, the aws_alb types.

# The ARN ends in KIND/NAME/ID.
lookup "aws_lb" {
  when = planned.name != null
  data "aws_lbs" "all" {}
  import_ids = [for arn in data.aws_lbs.all.arns : arn if split("/", arn)[2] == planned.name]
  unique     = true
}

lookup "aws_lb" {
  data "aws_lbs" "all" {}
  import_ids = [for arn in data.aws_lbs.all.arns : arn if startswith(split("/", arn)[2], coalesce(planned.name_prefix, "tf-lb-"))]
}

lookup "aws_alb" {
  when = planned.name != null
  data "aws_lbs" "all" {}
  import_ids = [for arn in data.aws_lbs.all.arns : arn if split("/", arn)[2] == planned.name]
  unique     = true
}

lookup "aws_alb" {
  data "aws_lbs" "all" {}
  import_ids = [for arn in data.aws_lbs.all.arns : arn if startswith(split("/", arn)[2], coalesce(planned.name_prefix, "tf-lb-"))]
}

lookup "aws_lb_target_group" {
  when = planned.name != null
  list {}
  match  = found.name == planned.name
  unique = true
}

lookup "aws_lb_target_group" {
  list {}
  match = startswith(found.name, coalesce(planned.name_prefix, "tf-"))
}

# A balancer has one listener on a port. That of a Gateway Load Balancer has no port.
lookup "aws_lb_listener" {
  list {}
  match  = coalesce(found.port, 0) == coalesce(planned.port, 0)
  unique = true
}

# CreateListener is idempotent.
lookup "aws_alb_listener" {
  repeat = true
}

lookup "aws_lb_listener_rule" {
  when = planned.priority != null
  list {}
  match  = found.priority == planned.priority
  unique = true
}

# Others add rules to the same listener, and an update could turn any of them into this one.
lookup "aws_lb_listener_rule" {
  list {}
  match = length(distinct([
    for rule in [planned, found] : sort(flatten([
      for it in rule.condition : [
        [for part in flatten([it.host_header, it.path_pattern, it.http_header]) : try(sort(part.regex_values), [])],
        [for part in flatten([it.host_header, it.path_pattern, it.http_header, it.http_request_method, it.source_ip]) : try(sort(part.values), [])],
        [for pair in it.query_string : pair.value],
      ]
    ]))
  ])) == 1
}

lookup "aws_lb_listener_certificate" {
  import_id = "${planned.listener_arn}_${planned.certificate_arn}"
}

lookup "aws_alb_listener_certificate" {
  import_id = "${planned.listener_arn}_${planned.certificate_arn}"
}

# A read goes by the arguments, and nothing uses the id.
lookup "aws_elb_attachment" {
  read       = { id = "${planned.elb}-${planned.instance}" }
  offer_only = true
}
