provider "aws" {
  region = "eu-west-1"
}

data "aws_subnet" "default" {
  for_each = toset(["a", "b"])

  availability_zone = "eu-west-1${each.key}"
  default_for_az    = true
}

locals {
  subnets = values(data.aws_subnet.default)[*].id
}

resource "aws_lb" "named" {
  name    = "lb"
  subnets = local.subnets
}

resource "aws_lb" "prefixed" {
  name_prefix = "lb-"
  subnets     = local.subnets
  tags        = { Name = "lb" }
}

resource "aws_lb_listener" "this" {
  for_each = toset(["443", "8443"])

  load_balancer_arn = aws_lb.named.arn
  port              = each.key
  protocol          = "HTTPS"
  certificate_arn   = aws_acm_certificate.this["main"].arn

  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.named.arn
  }
}

resource "aws_lb_listener_certificate" "this" {
  listener_arn    = aws_lb_listener.this["443"].arn
  certificate_arn = aws_acm_certificate.this["other"].arn
}

resource "aws_lb_target_group_attachment" "this" {
  target_group_arn = aws_lb_target_group.named.arn
  target_id        = "172.31.0.12"
  port             = 80
}

resource "aws_alb" "named" {
  name    = "alb"
  subnets = local.subnets
}

resource "aws_alb" "prefixed" {
  name_prefix = "alb-"
  subnets     = local.subnets
  tags        = { Name = "alb" }
}

resource "aws_alb_listener" "this" {
  for_each = toset(["443", "8443"])

  load_balancer_arn = aws_alb.named.arn
  port              = each.key
  protocol          = "HTTPS"
  certificate_arn   = aws_acm_certificate.this["main"].arn

  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.named.arn
  }
}

resource "aws_alb_listener_certificate" "this" {
  listener_arn    = aws_alb_listener.this["443"].arn
  certificate_arn = aws_acm_certificate.this["other"].arn
}

resource "aws_alb_target_group_attachment" "this" {
  target_group_arn = aws_lb_target_group.named.arn
  target_id        = "172.31.0.13"
  port             = 80
}

# Not lost: it belongs to another fixture.
resource "aws_acm_certificate" "this" {
  for_each = toset(["main", "other"])

  domain_name       = "${each.key}.example.com"
  validation_method = "DNS"
}

resource "aws_lb_target_group" "named" {
  name        = "named"
  target_type = "ip"
  vpc_id      = data.aws_subnet.default["a"].vpc_id
  protocol    = "HTTP"
  port        = 80
}

resource "aws_lb_target_group" "prefixed" {
  name_prefix = "web-"
  vpc_id      = data.aws_subnet.default["a"].vpc_id
  protocol    = "HTTP"
  port        = 80
  tags        = { Name = "web" }
}

resource "aws_lb_listener_rule" "this" {
  for_each = { api = 10, admin = 20, images = null }

  listener_arn = aws_lb_listener.this[each.value == null ? "8443" : "443"].arn
  priority     = each.value

  action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.named.arn
  }

  condition {
    path_pattern {
      values = ["/${each.key}/*"]
    }
  }
}
