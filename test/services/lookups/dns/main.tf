provider "aws" {
  region = "eu-west-1"
}

resource "aws_route53_zone" "tagged" {
  name = "example.org."
  tags = { Name = "tagged" }
}

# Not lost: the provider waits long for each change to a zone.
resource "aws_route53_zone" "this" {
  name = "example.com"
}

resource "aws_route53_record" "this" {
  for_each = toset(["", "WWW", "_check.example.com.", "*"])

  zone_id = aws_route53_zone.this.zone_id
  name    = each.key
  type    = "TXT"
  ttl     = 60
  records = ["text"]
}

resource "aws_route53_record" "weighted" {
  count = 2

  zone_id         = aws_route53_zone.this.zone_id
  name            = "api"
  type            = "A"
  ttl             = 60
  records         = ["192.0.2.${count.index}"]
  set_identifier  = "set-${count.index}"
  allow_overwrite = count.index == 0

  weighted_routing_policy {
    weight = 1
  }
}

# Not lost: it is there for the resolver rule and the private zone.
resource "aws_vpc" "this" {
  count = 2

  cidr_block = "10.${count.index}.0.0/16"
}

resource "aws_route53_zone" "private" {
  name = "example.internal"

  vpc {
    vpc_id = aws_vpc.this[0].id
  }

  lifecycle {
    ignore_changes = [vpc]
  }
}

resource "aws_route53_zone_association" "this" {
  zone_id = aws_route53_zone.private.zone_id
  vpc_id  = aws_vpc.this[1].id
}

resource "aws_route53_resolver_rule" "this" {
  domain_name = "corp.example.com"
  rule_type   = "SYSTEM"
  name        = "corp"
  tags        = { Name = "corp" }
}

resource "aws_route53_resolver_rule_association" "this" {
  count = 2

  name             = "corp-${count.index}"
  resolver_rule_id = aws_route53_resolver_rule.this.id
  vpc_id           = aws_vpc.this[count.index].id
}
